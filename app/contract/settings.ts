import { z } from 'zod';
import { Expected } from './expected.ts';
import { say } from './messages.ts';
import { operation } from './operation.ts';
import { rule } from './validation.ts';

const HostName = z.string().regex(/^([\w.-]+|\[[\da-f:]+\])$/i, rule(say.hostOnly()));

export const Settings = z.object({
  'browser.path': z.string().default('').describe('The Chrome executable; empty looks on PATH and in the usual places'),
  'browser.idleMinutes': z.number().positive().default(15).describe('A browser that nobody uses closes after this'),
  'browser.maxOpen': z
    .int()
    .min(1)
    .max(200)
    .default(8)
    .describe('Browsers open at once; the least recently used idle one closes to make room'),
  'engine.python': z.string().default('').describe('An interpreter with your own browser-use; empty uses ours'),
  'engine.callSeconds': z.number().positive().default(300).describe('One wrapper call is cut off after this'),
  'engine.commandSeconds': z.number().positive().default(60).describe('One browser command is cut off after this'),
  'jail.optional': z.boolean().default(false).describe('Run agents even where no jail can start'),
  'tasks.concurrency': z.int().min(1).max(64).default(4).describe('Tasks that work at once'),
  'tasks.maxSteps': z.int().min(1).max(10_000).default(100).describe('Steps per task'),
  'tasks.maxMinutes': z.number().positive().default(30).describe('Working time per task'),
  'tasks.maxSpendUsd': z.number().positive().nullable().default(null).describe('Spend per task'),
  'tasks.outsideIdleMinutes': z.number().positive().default(10).describe('An outside client’s task ends after this'),
  'spend.dailyCapUsd': z.number().positive().nullable().default(null).describe('Spend per day, over all stores'),
  'skills.source': z.string().default('').describe('A git URL; empty uses the one that this copy came from'),
  'skills.branch': z.string().default('').describe('Empty follows the default branch'),
  'skills.sync': z.boolean().default(true).describe('Look for newer skills'),
  'skills.pin': z.string().default('').describe('A commit to stay on'),
  'server.hosts': z.array(HostName).default([]).describe('Further host names that the console answers to'),
  'server.tlsCert': z.string().default('').describe('A PEM certificate; with the key, the console serves HTTPS'),
  'server.tlsKey': z.string().default('').describe('The certificate’s PEM key'),
  'workers.temporal': z
    .string()
    .regex(/^(([\w.-]+|\[[\da-f:]+\]):\d{1,5})?$/i)
    .default('')
    .describe('HOST:PORT of the Temporal service that workers need'),
  'workers.temporalNamespace': z.string().min(1).default('default').describe('Its namespace'),
  'workers.temporalTls': z.boolean().default(false).describe('Reach it over TLS, as any of the next four also does'),
  'workers.temporalApiKeyFile': z.string().default('').describe('A file that holds its API key'),
  'workers.temporalCa': z.string().default('').describe('A PEM certificate to trust for it'),
  'workers.temporalCert': z.string().default('').describe('A PEM certificate to show it'),
  'workers.temporalKey': z.string().default('').describe('That certificate’s PEM key'),
  'workers.lostSeconds': z.number().min(3).max(600).default(30).describe('A silent worker is given up after this'),
  'traces.endpoint': z
    .union([z.literal(''), z.url({ protocol: /^https?$/ })])
    .default('')
    .describe('An OTLP collector’s HTTP address, to send each task’s trace to'),
  'keep.screenshotDays': z
    .int()
    .min(1)
    .max(36_500)
    .default(30)
    .describe('Days after a task ends that its screenshots are kept'),
  'keep.eventDays': z
    .int()
    .min(1)
    .max(36_500)
    .default(180)
    .describe('Days after a task ends that its steps and transcript are kept'),
  'history.ratesUrl': z
    .url({ protocol: /^https?$/ })
    .default('https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip')
    .describe('Where the European Central Bank’s rates are fetched from'),
  'upgrade.check': z.boolean().default(true).describe('Look for a newer version, at most daily'),
  'upgrade.graceSeconds': z
    .number()
    .min(0)
    .max(86_400)
    .default(300)
    .describe('Time for running tasks to finish before an upgrade'),
});
export type Settings = z.infer<typeof Settings>;
export const SettingKey = Settings.keyof();
export type SettingKey = keyof Settings;

export const settingOperations = {
  getSettings: operation({
    method: 'GET',
    path: '/settings',
    summary: 'Every setting',
    access: 'admin',
    output: Settings,
  }),
  setSetting: operation({
    method: 'PUT',
    path: '/settings/:key',
    summary: 'Change one setting',
    access: 'admin',
    input: z.object({ key: SettingKey, value: z.unknown(), expected: Expected }),
    output: Settings,
  }),
};
