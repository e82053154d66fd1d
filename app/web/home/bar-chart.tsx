import { type ReactNode, useState } from 'react';
import { formatDay } from '../i18n/format.ts';
import { t } from '../i18n/index.ts';

interface BarChartProps<Day> {
  title: string;
  days: Day[];
  /** Stacked from the bottom. */
  series: { tone: string; valueOf: (day: Day) => number }[];
  format: (value: number) => string;
  /** Both describe the day that is pointed at, or else all of them. */
  headline: (span: Day[]) => string;
  legend: (span: Day[]) => ReactNode;
}

export function BarChart<Day extends { day: string }>(props: BarChartProps<Day>): ReactNode {
  const { title, days, series, format, headline, legend } = props;
  const [pointed, setPointed] = useState<Day>();
  const heightOf = (day: Day, layers = series.length): number =>
    series.slice(0, layers).reduce((total, { valueOf }) => total + valueOf(day), 0);
  const peak = Math.max(0, ...days.map((day) => heightOf(day)));
  const span = pointed ? [pointed] : days;
  const description = days.map((day) => `${formatDay(day.day)}: ${format(heightOf(day))}`).join(', ');
  return (
    <section className="card chart">
      <div className="row">
        <h2 className="grow">{title}</h2>
        <small>{pointed ? formatDay(pointed.day) : t('home.lastDays', { count: days.length })}</small>
      </div>
      <div className="figure">{headline(span)}</div>
      <small className="row legend">{legend(span)}</small>
      <small className="peak">{peak > 0 && format(peak)}</small>
      <svg
        viewBox={`0 0 ${days.length} 1`}
        preserveAspectRatio="none"
        role="img"
        aria-label={description}
        onPointerLeave={() => setPointed(undefined)}
      >
        {days.map((day, x) => (
          <g key={day.day} onPointerEnter={() => setPointed(day)}>
            <rect className="lane" x={x} width={1} height={1} />
            {series.map(({ tone, valueOf }, layer) => (
              <rect
                key={tone}
                className={tone}
                x={x + 0.2}
                width={0.6}
                y={1 - heightOf(day, layer + 1) / (peak || 1)}
                height={valueOf(day) / (peak || 1)}
              />
            ))}
          </g>
        ))}
      </svg>
      <small className="row spread">
        {[days[0], days.at(-1)].map((day, index) => day && <span key={index}>{formatDay(day.day)}</span>)}
      </small>
    </section>
  );
}
