import { ChevronLeft, ChevronRight, Film, Pause, Play } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { t } from '../i18n/index.ts';
import { ActionButton, Button } from '../ui/button.tsx';
import { Body } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useParam } from '../ui/url.ts';
import { bodiesOf, type TaskEvents, type Tail } from './events.ts';
import { Screenshot } from './screenshot.tsx';
import { StepText } from './step.tsx';

const FRAME_MS = 1200;

export function Replay({ id, history }: { id: string; history: TaskEvents }): ReactNode {
  return (
    <Body>
      {history.query.data?.hasEarlier && <ActionButton run={history.loadEarlier}>{t('task.earlier')}</ActionButton>}
      <Loaded query={history.query}>{(tail) => <Player id={id} tail={tail} />}</Loaded>
    </Body>
  );
}

function Player({ id, tail: { events } }: { id: string; tail: Tail }): ReactNode {
  const frames = bodiesOf(events, 'step_result').filter((result) => result.screenshot);
  const [step, setStep] = useParam('step');
  const [playing, setPlaying] = useState(false);
  const index = Math.max(
    0,
    frames.findIndex((frame) => frame.step === step),
  );
  const [previous, frame, next] = [frames[index - 1], frames[index], frames[index + 1]];
  useEffect(() => {
    if (!playing) return;
    const timer = setTimeout(() => (next ? setStep(next.step) : setPlaying(false)), FRAME_MS);
    return () => clearTimeout(timer);
  }, [playing, next]);
  if (!frame?.screenshot) return <Empty icon={Film} title={t('replay.empty')} hint={t('replay.empty.hint')} />;
  const toggle = (): void => {
    if (!playing && !next) setStep();
    setPlaying(!playing);
  };
  return (
    <div className="replay">
      <div className="card window">
        <div className="row nowrap toolbar">
          <Button icon={playing ? Pause : Play} label={t(playing ? 'replay.pause' : 'replay.play')} onClick={toggle} />
          <Button
            tone="quiet"
            icon={ChevronLeft}
            label={t('replay.previous')}
            disabled={!previous}
            onClick={() => setStep(previous?.step)}
          />
          <input
            type="range"
            className="grow"
            aria-label={t('replay.position')}
            min={1}
            max={frames.length}
            value={index + 1}
            onChange={(event) => setStep(frames[event.target.valueAsNumber - 1]?.step)}
          />
          <Button
            tone="quiet"
            icon={ChevronRight}
            label={t('replay.next')}
            disabled={!next}
            onClick={() => setStep(next?.step)}
          />
          <small className="status">
            {index + 1} / {frames.length}
          </small>
        </div>
        <Screenshot task={id} picture={frame.screenshot} />
        <small className="clip toolbar">{frame.screenshot.url}</small>
      </div>
      <div className="stack tight">
        <StepText
          input={bodiesOf(events, 'step').find((body) => body.step === frame.step)?.input}
          output={frame.output}
        />
      </div>
    </div>
  );
}
