import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { machine, userInfo } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { allowedEnvironment, NETWORK_VARIABLES } from '../../../app/platform/environment.ts';
import { findPrograms, runProgram } from '../../../app/platform/programs.ts';
import { cached, setupFile } from './cache.ts';
import { GOODS } from './goods.ts';
import { expectPage, type Service, startService } from './services.ts';
import type { InstalledShop, Row, ShopKind } from './shop.ts';

const ACCOUNT = { user: 'ops', password: 'wp-Test-4471' };
const PACKAGES = 'wordpress/packages.txt';
const OUR_FILES = {
  'wp-config.php': 'wordpress/wp-config.php',
  'wp-content/mu-plugins/shop.php': 'wordpress/shop.php',
};
const PHP_EXTENSIONS = ['mysqlnd', 'mysqli', 'ctype', 'iconv', 'xml', 'dom', 'tokenizer'];
const SMALL_DATABASE = ['--innodb-log-file-size=4M', '--innodb-buffer-pool-size=16M', '--innodb-flush-method=nosync'];

/** Unpacks Debian's packages, and whatever they need that this machine lacks. Nothing is installed on the machine. */
async function unpackPackages(root: string): Promise<void> {
  if (!findPrograms('apt-get').length)
    throw new Error("WordPress comes from Debian's packages, and there is no apt-get.");
  const env = allowedEnvironment(...NETWORK_VARIABLES);
  const [lists, archives] = [join(root, 'apt/lists'), join(root, 'apt/archives')];
  for (const folder of [lists, archives]) mkdirSync(join(folder, 'partial'), { recursive: true });
  const apt = [`Dir::State::lists=${lists}`, `Dir::Cache=${join(root, 'apt')}`, 'Debug::NoLocking=1'].flatMap(
    (option) => ['-o', option],
  );
  const names = readFileSync(setupFile(PACKAGES), 'utf8').trim().split('\n');
  await runProgram('apt-get', [...apt, 'update'], env);
  const download = ['install', '--yes', '--download-only', '--reinstall', '--no-install-recommends'];
  await runProgram('apt-get', [...apt, ...download, ...names], env);
  for (const file of readdirSync(archives).filter((name) => name.endsWith('.deb'))) {
    await runProgram('dpkg-deb', ['--extract', join(archives, file), root], env);
  }
  rmSync(join(root, 'apt'), { recursive: true });
}

/** A path of Debian's, among the unpacked files or else on the machine. */
function locate(root: string, path: string): string {
  return existsSync(join(root, path)) ? join(root, path) : path;
}

/** Debian's WordPress links to files of other packages. The site gets copies of them. */
function copySite(root: string, from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) copySite(root, source, target);
    else if (!entry.isSymbolicLink()) cpSync(source, target);
    else {
      const linked = locate(root, resolve('/', relative(root, from), readlinkSync(source)));
      if (existsSync(linked)) cpSync(linked, target, { recursive: true, dereference: true });
    }
  }
}

async function installSoftware(root: string): Promise<void> {
  await unpackPackages(root);
  copySite(root, join(root, 'usr/share/wordpress'), join(root, 'site'));
  for (const [target, source] of Object.entries(OUR_FILES)) cpSync(setupFile(source), join(root, 'site', target));
}

class Programs {
  constructor(private readonly root: string) {}

  environment(state: string, port = 80): Record<string, string> {
    const libraries = ['usr/lib', 'lib'].map((folder) => join(this.root, folder, `${machine()}-linux-gnu`));
    return {
      ...allowedEnvironment(),
      LD_LIBRARY_PATH: libraries.join(':'),
      SHOP_SITE: join(this.root, 'site'),
      SHOP_SOCKET: join(state, 'database.sock'),
      SHOP_URL: `http://127.0.0.1:${port}`,
    };
  }

  php(...args: string[]): [string, ...string[]] {
    const find = (folder: string, name: RegExp): string => {
      const found = [join(this.root, folder), folder]
        .filter((each) => existsSync(each))
        .flatMap((each) => readdirSync(each).flatMap((entry) => (name.test(entry) ? [join(each, entry)] : [])));
      if (!found[0]) throw new Error(`Debian's PHP has nothing like ${name} in ${folder}.`);
      return found[0];
    };
    const extensions = relative(this.root, find('/usr/lib/php', /^\d{8}$/));
    const library = (name: string): string => locate(this.root, resolve('/', extensions, `${name}.so`));
    const settings = [
      `zend_extension=${library('opcache')}`,
      ...PHP_EXTENSIONS.map((name) => `extension=${library(name)}`),
      'display_errors=0',
      'log_errors=1',
    ];
    return [find('/usr/bin', /^php\d\.\d+$/), '-n', ...settings.flatMap((setting) => ['-d', setting]), ...args];
  }

  runPhp(state: string, script: string, argument: unknown): Promise<string> {
    const [php, ...args] = this.php(setupFile(script), JSON.stringify(argument));
    return runProgram(php, args, this.environment(state));
  }

  async query(state: string, statements: string[]): Promise<Row[][]> {
    return JSON.parse(await this.runPhp(state, 'wordpress/query.php', statements));
  }

  async createDatabase(state: string): Promise<void> {
    const args = [...this.databaseOptions(state), '--auth-root-authentication-method=normal', '--skip-test-db'];
    await runProgram(locate(this.root, '/usr/bin/mariadb-install-db'), args, this.environment(state));
  }

  startDatabase(state: string): Promise<Service> {
    const env = this.environment(state);
    const listening = ['--skip-networking', `--socket=${env.SHOP_SOCKET}`, `--user=${userInfo().username}`];
    const server = locate(this.root, '/usr/sbin/mariadbd');
    return startService([server, ...this.databaseOptions(state), ...listening], env, () => this.query(state, []));
  }

  private databaseOptions(state: string): string[] {
    const base = dirname(dirname(locate(this.root, '/usr/sbin/mariadbd')));
    return ['--no-defaults', `--basedir=${base}`, `--datadir=${join(state, 'database')}`, ...SMALL_DATABASE];
  }
}

async function seed(programs: Programs, folder: string): Promise<void> {
  // A socket's path must be short, and the cache's may not be.
  const state = `/tmp/shopmux-wordpress-seed-${process.pid}`;
  symlinkSync(folder, state);
  try {
    await programs.createDatabase(state);
    const database = await programs.startDatabase(state);
    await programs.runPhp(state, 'wordpress/seed.php', { ...GOODS, ...ACCOUNT }).finally(() => database.stop());
  } finally {
    rmSync(state);
  }
}

async function install(): Promise<InstalledShop> {
  const inputs = [PACKAGES, ...Object.values(OUR_FILES)];
  const root = await cached('wordpress', inputs, installSoftware);
  const programs = new Programs(root);
  return {
    seeded: await cached('wordpress-seeded', [...inputs, 'goods.ts', 'wordpress/seed.php'], (folder) =>
      seed(programs, folder),
    ),
    query: (state, statements) => programs.query(state, statements),
    async serve(state, port) {
      const database = await programs.startDatabase(state);
      const web = await startService(
        programs.php('-S', `127.0.0.1:${port}`, '-t', join(root, 'site'), setupFile('wordpress/router.php')),
        programs.environment(state, port),
        () => expectPage(`http://127.0.0.1:${port}/wp-login.php`),
      ).catch(async (error: unknown) => {
        await database.stop();
        throw error;
      });
      return [web, database];
    },
  };
}

export const WORDPRESS: ShopKind = {
  name: 'wordpress',
  ...ACCOUNT,
  signInPath: '/wp-login.php',
  install,
  listTables: `select table_name as name from information_schema.tables where table_schema = 'wordpress'`,
  ignoredTables: /^$/,
  businessRows: {
    // Merely opening the dashboard, an empty editor or the Customizer makes auto-drafts, as placeholders.
    wp_posts: `select * from wp_posts where post_status <> 'auto-draft'`,
    wp_postmeta: `select * from wp_postmeta where meta_key <> '_edit_lock'
      and post_id not in (select ID from wp_posts where post_status = 'auto-draft')`,
    // Merely opening a screen saves its layout among the user's settings, and tidies the site's widgets and caches.
    wp_usermeta: `select * from wp_usermeta where meta_key regexp 'capabilities|level|name$|description|locale'`,
    wp_options: `select option_name, option_value from wp_options where option_name regexp
      '^(active_plugins|template|stylesheet|siteurl|home|blog|admin_email|users_can|default_|comment|permalink|show_on|page_)'
      order by option_name`,
  },
};
