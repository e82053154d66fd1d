export interface Socket<Input> {
  send: (input: Input) => void;
  close: () => void;
}

interface Listener {
  opened?: () => void;
  received: (data: string) => void;
  /** Not called after our own `close`. */
  closed: (reason: string) => void;
}

export function openSocket<Input>(path: string, listener: Listener): Socket<Input> {
  const socket = new WebSocket(location.origin.replace(/^http/, 'ws') + path);
  socket.onopen = () => listener.opened?.();
  socket.onmessage = (event) => listener.received(event.data);
  socket.onclose = (event) => listener.closed(event.reason);
  return {
    send: (input) => {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(input));
    },
    close: () => {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
