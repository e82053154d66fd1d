const BASICS = ['PATH', 'HOME', 'USER', 'LOGNAME', 'LANG', 'LC_ALL', 'TZ', 'TMPDIR'];

/** What a program needs to reach the internet from this machine: proxies and certificate stores. */
export const NETWORK_VARIABLES: readonly string[] = [
  ...['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'].flatMap((name) => [name, name.toUpperCase()]),
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'REQUESTS_CA_BUNDLE',
  'NODE_EXTRA_CA_CERTS',
];

/** A child's environment: the basics and the named variables, and nothing else that the server inherited. */
export function allowedEnvironment(...allowed: (string | RegExp)[]): Record<string, string> {
  const rules = [...BASICS, ...allowed];
  const environment: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    const wanted = rules.some((rule) => (typeof rule === 'string' ? rule === name : rule.test(name)));
    if (wanted && value !== undefined) environment[name] = value;
  }
  return environment;
}
