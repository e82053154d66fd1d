import { config } from 'zod';

// Must run before the contract loads: zod otherwise tries `new Function`, which the page's policy forbids.
config({ jitless: true });
