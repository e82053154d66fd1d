import type { Home } from '../../storage/home.ts';
import { type Connection, connect } from '../connection.ts';

/** Connects under a token for the named stores, which is made at the first call. The server enforces its limits. */
export class Delegate {
  private token: Promise<{ id: string; value: string }> | undefined;

  constructor(
    private readonly home: Home,
    private readonly stores: string[] | undefined,
  ) {}

  /** Anew for each call, since the server may have restarted. */
  async connect(): Promise<Connection> {
    this.token ??= this.createToken();
    const { value } = await this.token.catch((error: unknown) => {
      this.token = undefined;
      throw error;
    });
    return connect(this.home, value);
  }

  async revoke(): Promise<void> {
    const token = await this.token;
    if (token) await (await connect(this.home)).client.revokeToken({ id: token.id });
  }

  private async createToken(): Promise<{ id: string; value: string }> {
    const { client } = await connect(this.home);
    const stores = this.stores ?? (await client.listStores({})).map(({ id }) => id);
    return client.createToken({ name: 'mcp', stores });
  }
}
