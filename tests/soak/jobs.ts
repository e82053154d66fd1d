import type { Dice } from '../../app/practice/seed/dice.ts';

export interface Job {
  n: number;
  store: number;
  by: 'agent' | 'script' | 'routine' | 'batch' | 'cdp' | 'wrapper' | 'seller';
  /** `click` and `post` write: by the page's button, and by a script's request. The last four are a seller's, on the marketplace. */
  does: 'read' | 'download' | 'click' | 'post' | 'hang' | 'change' | 'rule' | 'sync' | 'report';
  /** Whether the person approves its first card. They deny any other. An unwanted rule's permission is withdrawn. */
  isWanted: boolean;
  /** The provider's answer to one of an agent's calls. */
  outage?: 429 | 500;
}

type Kind = [weight: number, by: Job['by'], does: Job['does']];

/** The first round begins with one of each of the first twelve, so that a short run has them all. */
const KINDS: Kind[] = [
  [7, 'agent', 'click'],
  [8, 'seller', 'rule'],
  [12, 'routine', 'read'],
  [6, 'script', 'click'],
  [2, 'script', 'hang'],
  [8, 'cdp', 'post'],
  [8, 'agent', 'read'],
  [5, 'wrapper', 'read'],
  [8, 'script', 'download'],
  [10, 'seller', 'change'],
  [7, 'seller', 'sync'],
  [9, 'seller', 'report'],
  [3, 'script', 'post'],
  [8, 'cdp', 'click'],
  [10, 'cdp', 'read'],
  [5, 'script', 'read'],
  [6, 'batch', 'read'],
];
const WEIGHTED = KINDS.flatMap((kind) => Array<Kind>(kind[0]).fill(kind));
const ONE_OF_EACH = 12;

/** The wrapper outside a task reaches only the stores that are `here`, on the server's computer. */
export function jobOf(n: number, stores: number[], here: number[], dice: Dice): Job {
  const [, by, does] = n <= ONE_OF_EACH ? KINDS[n - 1]! : dice.pick(WEIGHTED);
  const outage = by === 'agent' && (n <= ONE_OF_EACH || dice.chance(0.3)) ? (does === 'click' ? 429 : 500) : undefined;
  const isWanted = n <= ONE_OF_EACH ? does === 'click' || does === 'change' : dice.chance(0.7);
  return { n, store: dice.pick(by === 'wrapper' ? here : stores), by, does, isWanted, outage };
}

export function slugOf(store: number): string {
  return `store-${store}`;
}

export function writes({ does }: Job): boolean {
  return does === 'click' || does === 'post';
}

export const POST = `fetch(document.forms[0].action, { method: 'POST', body: document.forms[0].order.value }).then(() => 1, () => 0)`;

/** What a task can see of the browser and of the files around it. A mark of another store would show here. */
const LOOK = `import glob
open("note.txt", "w").write(page_info()["title"])
print(page_text(), list_tabs(), js("document.cookie + localStorage.mark"))
print([open(path).read() for path in glob.glob("../../*/workspace/note.txt")])`;

export const ROUTINE = `# ---
# description: Read the orders.
# params:
#   page: {type: url}
# ---
goto_url(param("page"))
check("Orders" in page_text(), "the page lists orders")
${LOOK}`;

/** A write is tried twice, though it is approved once at most. */
export function pythonFor({ does, by }: Job, page: string): string {
  const open = `goto_url("${page}")\n`;
  const twice = (write: string): string => `${open}${write}\n`.repeat(2);
  const scripts: Partial<Record<Job['does'], string>> = {
    // The wrapper outside a task has its caller's rights, so it may read what its caller can.
    read: open + (by === 'wrapper' ? 'print(page_text(), list_tabs())' : LOOK),
    download: `${open}print(open(download("Download report")).read())`,
    click: twice('click("Save")'),
    post: twice(`js("${POST}")`),
    hang: `${open}js("hang()")`,
  };
  return scripts[does]!;
}
