import type { Connectors } from '../../connectors/connectors.ts';
import type { connectorOperations } from '../../contract/connectors.ts';
import type { Handlers } from '../handlers.ts';

export function connectorHandlers({ connectors }: { connectors: Connectors }): Handlers<typeof connectorOperations> {
  return {
    listConnectors: () => connectors.list(),
    addConnector: (input) => connectors.add(input),
    editConnector: ({ connector, ...edit }) => connectors.edit(connector, edit),
    removeConnector: ({ connector }) => connectors.remove(connector),
    listConnectorTools: ({ connector }) => connectors.tools(connector),
  };
}
