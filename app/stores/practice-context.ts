/** The practice routines read the address and the email from it. */
export function practiceContext(url: string, { email }: { email: string }): string {
  return `A practice store on the practice marketplace at ${url}. Sign in as ${email} with the secret "password".`;
}

/** The address in a practice store's context. Another store's may name a proxy or an ERP on this computer. */
export function practiceSiteIn(context: string): string | undefined {
  return /practice marketplace at (http:\/\/(?:127\.0\.0\.1|localhost):\d+)/.exec(context)?.[1];
}
