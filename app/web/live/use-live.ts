import { useEffect, useRef, useState } from 'react';
import type { LiveInput, LiveOutput } from '../../contract/live.ts';
import { openSocket, type Socket } from '../api/socket.ts';

export type Frame = Extract<LiveOutput, { type: 'frame' }>;
export type Send = (input: LiveInput) => void;

interface Seen {
  frame?: Frame;
  state?: Extract<LiveOutput, { type: 'state' }>;
  error?: Extract<LiveOutput, { type: 'error' }>;
  closed?: { reason: string };
}

/** The latest of each thing that a live socket has said. */
export function useLive(path: string, takeAtOnce: boolean): Seen & { send: Send; reconnect: () => void } {
  const [seen, setSeen] = useState<Seen>({});
  const [attempt, setAttempt] = useState(0);
  const socket = useRef<Socket<LiveInput>>(undefined);
  useEffect(() => {
    setSeen({});
    socket.current = openSocket(path, {
      opened: () => takeAtOnce && socket.current?.send({ type: 'control', take: true }),
      received: (data) => {
        const output: LiveOutput = JSON.parse(data);
        setSeen((before) => ({ ...before, [output.type]: output }));
      },
      closed: (reason) => setSeen(({ error }) => ({ error, closed: { reason } })),
    });
    return socket.current.close;
  }, [path, takeAtOnce, attempt]);
  const send: Send = (input) => {
    if (seen.error && (input.type === 'control' || input.type === 'navigate'))
      setSeen((before) => ({ ...before, error: undefined }));
    socket.current?.send(input);
  };
  return { ...seen, send, reconnect: () => setAttempt(attempt + 1) };
}
