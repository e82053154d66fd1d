import { z } from 'zod';

export const Chart = z
  .object({
    type: z.enum(['bar', 'line']),
    title: z.string().max(200).default(''),
    labels: z.array(z.coerce.string()).max(5000),
    values: z.array(z.number()),
  })
  .refine(({ labels, values }) => labels.length === values.length, 'Give one value for each label');
export type Chart = z.infer<typeof Chart>;

const [WIDTH, TOP, INK, FAINT] = [720, 40, '#2563eb', '#d4d4d8'];

export function escapeHtml(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, '').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function label(x: number, y: number, anchor: 'start' | 'middle' | 'end', text: string, extra = ''): string {
  return `<text x="${x.toFixed(1)}" y="${y.toFixed(1)}" text-anchor="${anchor}" ${extra}>${escapeHtml(text)}</text>`;
}

function figure(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: 2 });
}

/** Cuts a label to about 36 Latin letters' width. */
function shorten(text: string): string {
  let width = 0;
  const kept = Array.from(text)
    .filter((character) => (width += character > '\u2e80' ? 2 : 1) <= 36)
    .join('');
  return kept === text ? text : `${kept}…`;
}

function bars({ labels, values }: Chart): [string[], number] {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const x = (value: number): number => 260 + ((value - low) / (high - low || 1)) * (WIDTH - 350);
  const marks = values.flatMap((value, at) => {
    const [y, left, right] = [TOP + at * 24, x(Math.min(0, value)), x(Math.max(0, value))];
    return [
      label(250, y + 13, 'end', shorten(labels[at] ?? '')),
      `<rect x="${left.toFixed(1)}" y="${y}" width="${(right - left).toFixed(1)}" height="17" rx="2" fill="${value < 0 ? '#dc2626' : INK}"/>`,
      label(right + 6, y + 13, 'start', figure(value)),
    ];
  });
  return [marks, TOP + values.length * 24 + 8];
}

function line({ labels, values }: Chart): [string[], number] {
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (most - least || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  const low = Math.floor(least / step) * step;
  const steps = Math.max(1, Math.ceil((most - low) / step));
  // Days are placed by date, so that a gap in them shows as one.
  const isDaily = labels.every((each) => /^\d{4}-\d\d-\d\d$/.test(each) && Date.parse(each));
  const places = labels.map((each, at) => (isDaily ? Date.parse(each) : at));
  const [first, last] = [Math.min(...places), Math.max(...places)];
  const x = (at: number): number => 80 + (((places[at] ?? 0) - first) / (last - first || 1)) * (WIDTH - 130);
  const y = (value: number): number => TOP + 180 * (1 - (value - low) / (steps * step));
  const grid = Array.from({ length: steps + 1 }, (_, at) => low + at * step).flatMap((value) => [
    `<path d="M80 ${y(value).toFixed(1)}H${WIDTH - 50}" stroke="${FAINT}"/>`,
    label(72, y(value) + 4, 'end', figure(value)),
  ]);
  let lastTick = -Infinity;
  const ticks = labels.flatMap((each, at) =>
    Math.abs(x(at) - lastTick) < 100 ? [] : label((lastTick = x(at)), TOP + 200, 'middle', each.slice(0, 14)),
  );
  const points = values.map((value, at) => `${x(at).toFixed(1)},${y(value).toFixed(1)}`);
  const stroke = `fill="none" stroke="${INK}" stroke-linejoin="round" stroke-linecap="round"`;
  const dots = `<path d="${points.map((point) => `M${point}h0`).join('')}" ${stroke} stroke-width="4"/>`;
  return [
    [...grid, ...ticks, `<polyline points="${points.join(' ')}" ${stroke} stroke-width="1.5"/>`, dots],
    TOP + 212,
  ];
}

export function drawChart(chart: Chart): string {
  const [marks, height] = chart.type === 'bar' ? bars(chart) : line(chart);
  return (
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="sans-serif" font-size="12" fill="#27272a">` +
    `<title>${escapeHtml(chart.title)}</title><rect width="100%" height="100%" fill="#fff"/>` +
    `${label(8, 20, 'start', chart.title, 'font-size="14" font-weight="bold"')}${marks.join('')}</svg>`
  );
}
