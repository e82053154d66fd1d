const PROXY = 'Check the store’s IP in Ziniao.';
const SET_UP = 'Open the store in Ziniao to see why.';
const NEW_DEVICE = 'this computer is new to the account. Have its owner approve the device in Ziniao.';

/** Each code in words, and how many times a start that gave it is made again. */
const STATUSES = new Map<number, [words: string, retries: number]>([
  [-10000, ['it met an error that it does not name. Try again, or restart Ziniao.', 2]],
  [-10001, ['it could not create the window. Close some stores, and try again.', 2]],
  [-10002, ['it did not understand the request. Update Ziniao.', 0]],
  [-10003, ['signing in failed. Check the company, user and password, and that the user has WebDriver permission.', 0]],
  [-10004, ['its server failed, or does not know this store. Check that the user may open it.', 0]],
  [-10006, ['an earlier start of this store has not finished. Try again in a minute.', 30]],
  [-10013, [NEW_DEVICE, 0]],
  [1, [`it could not set up the store’s data. ${SET_UP}`, 1]],
  [2, [`the store’s IP cannot be used, and may have expired. ${PROXY}`, 0]],
  [4, [`it could not set the store’s time zone. ${SET_UP}`, 1]],
  [5, [`the store’s proxy failed. ${PROXY}`, 0]],
  [6, [`it could not load the store’s lists of allowed and blocked sites. ${SET_UP}`, 1]],
  [7, [`it could not start the store’s browser kernel. ${SET_UP}`, 1]],
  [8, [`it could not set up the store’s profile folder. ${SET_UP}`, 1]],
  [9, [`it could not load the store’s cookies. ${SET_UP}`, 1]],
  [11, [`it could not write the store’s settings file. ${SET_UP}`, 1]],
  [13, [`the store’s proxy settings failed. ${PROXY}`, 0]],
]);

export function retriesFor(code: number): number {
  return STATUSES.get(code)?.[1] ?? 0;
}

export function explain(code: number, said: string): string {
  const words = said.includes('新终端登录')
    ? NEW_DEVICE
    : (STATUSES.get(code)?.[0] ?? 'it gave a status that shopmux does not know.');
  return `Ziniao refused: ${words} (Status ${code}${said && `: ${said}`})`;
}
