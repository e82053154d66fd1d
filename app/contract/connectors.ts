import { z } from 'zod';
import { Expected } from './expected.ts';
import { say } from './messages.ts';
import { Id, operation } from './operation.ts';
import { rule } from './validation.ts';

export const ToolName = z.string().regex(/^[\w./-]{1,128}$/, rule(say.toolName()));

/** Sealed, and never shown again. */
export const Access = z.object({
  url: z
    .url({ protocol: /^https?$/ })
    .max(2000)
    .describe('Its Streamable HTTP endpoint'),
  headers: z
    .record(z.string().regex(/^[\w-]{1,100}$/), z.string().regex(/^[ -~]{1,8000}$/, rule(say.headerLine())))
    .refine((headers) => Object.keys(headers).length <= 20, rule(say.tooManyHeaders()))
    .default({}),
});
export type Access = z.infer<typeof Access>;

const Fields = z.object({
  description: z.string().trim().max(500).describe('Tells agents what it is for'),
  stores: z.array(Id).max(1000),
  reads: z.array(ToolName).max(500).describe('The tools that agents may call without asking'),
});

/** A further MCP server, for the agents of some stores. */
export const Connector = Fields.extend({ id: z.string(), name: z.string(), origin: z.string() });
export type Connector = z.infer<typeof Connector>;

export const NewConnector = Fields.partial().extend({
  name: z.string().regex(/^[\w-]{1,40}$/, rule(say.connectorName())),
  access: Access,
});
export type NewConnector = z.infer<typeof NewConnector>;

export const ConnectorEdit = Fields.extend({ access: Access.partial({ url: true }) }).partial();
export type ConnectorEdit = z.infer<typeof ConnectorEdit>;

export const ConnectorTool = z.object({
  name: z.string(),
  description: z.string(),
  /** What the server says of it. Only an admin's mark counts. */
  claimsToRead: z.boolean(),
  isRead: z.boolean(),
});
export type ConnectorTool = z.infer<typeof ConnectorTool>;

const One = z.object({ connector: Id });

export const connectorOperations = {
  listConnectors: operation({
    method: 'GET',
    path: '/connectors',
    summary: 'The further MCP servers that agents have',
    access: 'admin',
    output: z.array(Connector),
  }),
  addConnector: operation({
    method: 'POST',
    path: '/connectors',
    summary: 'Check an MCP server, and give it to stores’ agents',
    access: 'admin',
    input: NewConnector,
    output: Connector,
  }),
  editConnector: operation({
    method: 'PATCH',
    path: '/connectors/:connector',
    summary: 'Change its stores, its reads or its headers. A new address drops the old headers',
    access: 'admin',
    input: One.extend({ ...ConnectorEdit.shape, expected: Expected }),
    output: Connector,
  }),
  removeConnector: operation({
    method: 'DELETE',
    path: '/connectors/:connector',
    summary: 'Take an MCP server from all agents',
    access: 'admin',
    input: One,
  }),
  listConnectorTools: operation({
    method: 'GET',
    path: '/connectors/:connector/tools',
    summary: 'Ask the server for its tools',
    access: 'admin',
    input: One,
    output: z.array(ConnectorTool),
  }),
};
