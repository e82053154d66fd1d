export interface Account {
  id: string;
  name: string;
  email: string;
  password: string;
  /** Base32. Sign-in also asks for a one-time code. */
  totpSeed?: string;
}

/** Made up, and public: nothing here opens a real account. */
export const ACCOUNTS: [Account, Account, Account, Account] = [
  { id: 'harbor', name: 'Harbor Home Goods', email: 'harbor@practice.example', password: 'tide-Lantern-4821' },
  { id: 'lotus', name: '深圳莲花家居', email: 'lotus@practice.example', password: 'pond-Pebble-7390' },
  { id: 'summit', name: 'Summit & Sons', email: 'summit@practice.example', password: 'ridge-Compass-1156' },
  {
    id: 'vault',
    name: 'Vault Supply Co.',
    email: 'vault@practice.example',
    password: 'brass-K3y&Tumbler/9042',
    totpSeed: 'KRUGS4ZANFZSA4DSMFRXI2LDMUQHGZLF',
  },
];
