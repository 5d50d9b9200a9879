import type { Chart as ChartClass, ChartDataset, Plugin } from 'chart.js';
import type { ChartSpec, Series } from '../shell/chart-spec.js';

// The browser runs this file. Chart.js is loaded before it, as a global.
declare const Chart: typeof ChartClass;

const DAY = 86_400_000;
const SHAPES = { fail: 'rectRot', warn: 'triangle', error: 'rect', pass: 'circle', skip: 'circle' } as const;
const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function datasetOf(
  { label, tone, style, points }: Series,
  _: number,
  all: Series[],
): ChartDataset<'line' | 'bar', Series['points']> {
  const common = { label, data: points, borderColor: colour(tone), backgroundColor: colour(tone) };
  if (style === 'bar') return { ...common, type: 'bar', maxBarThickness: 14 };
  if (style === 'limit')
    return { ...common, borderWidth: 1, borderDash: [5, 4], pointRadius: 0, stepped: 'middle', order: 1 };
  if (style !== 'line')
    return {
      ...common,
      borderWidth: 0,
      pointRadius: 0,
      fill: style === 'band' && all.findIndex((other) => other.style === 'edge'),
      backgroundColor: `${colour(tone)}2b`,
      order: 2,
    };
  const isBad = points.map(({ status }) => status !== undefined && status !== 'pass' && status !== 'skip');
  // No line leads to such a point.
  const isAlone = (index: number): boolean =>
    [index - 1, index + 1].every((next) => typeof points[next]?.y !== 'number');
  const tones = points.map(({ status }, index) => colour(isBad[index] && status ? status : tone));
  return {
    ...common,
    borderWidth: 2,
    pointRadius: isBad.map((bad, index) => (bad ? 4 : points.length < 40 || isAlone(index) ? 2.5 : 0)),
    pointStyle: points.map(({ status = 'pass' }) => SHAPES[status]),
    pointBackgroundColor: tones,
    pointBorderColor: tones,
    clip: 8,
  };
}

function marksPlugin({ marks = [] }: ChartSpec): Plugin {
  return {
    id: 'marks',
    beforeDatasetsDraw({ ctx, chartArea, scales }) {
      let labelledUpTo = -Infinity;
      ctx.save();
      for (const { x, label, tone } of marks) {
        const left = Math.max(chartArea.left, Math.min(chartArea.right, scales.x?.getPixelForValue(x) ?? 0));
        ctx.fillStyle = `${colour(tone)}66`;
        ctx.fillRect(left, chartArea.top - 4, 1, chartArea.height + 4);
        const { width } = ctx.measureText(label);
        const start = Math.min(Math.max(left - width / 2, chartArea.left), chartArea.right - width);
        if (start < labelledUpTo) continue;
        ctx.fillStyle = colour(tone);
        ctx.fillText(label, start, chartArea.top - 8);
        labelledUpTo = start + width + 6;
      }
      ctx.restore();
    },
  };
}

function draw(canvas: HTMLCanvasElement): void {
  const spec = JSON.parse(canvas.dataset.chart ?? '') as ChartSpec;
  const times = spec.series.flatMap(({ points }) => points.map(({ x }) => x));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const margin = first === last ? DAY : 0;
  const hasBars = spec.series.some(({ style }) => style === 'bar');
  const format = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
    new Intl.DateTimeFormat('en-GB', { timeZone: spec.daily ? 'UTC' : spec.zone, ...options });
  const isShort = !spec.daily && last - first + margin < DAY;
  const tick = format(
    isShort ? { timeStyle: last - first < 600_000 ? 'medium' : 'short' } : { day: 'numeric', month: 'short' },
  );
  const full = format({ dateStyle: 'medium', timeStyle: spec.daily ? undefined : 'medium' });
  const values = spec.series.flatMap(({ points }) => points.flatMap(({ y }) => y ?? []));

  Chart.getChart(canvas)?.destroy();
  Object.assign(Chart.defaults, { color: colour('muted'), borderColor: colour('line') });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  new Chart(canvas, {
    type: 'line',
    data: { datasets: spec.series.map(datasetOf) },
    plugins: [marksPlugin(spec)],
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { top: spec.marks?.length ? 22 : 6, right: 8 } },
      interaction: { mode: 'index', intersect: false },
      scales: {
        x: {
          type: 'linear',
          min: first - margin,
          max: last + margin,
          offset: hasBars,
          grid: { display: false },
          afterBuildTicks(axis) {
            const steps = isShort
              ? 4
              : Math.max(1, Math.min(axis.chart.width < 500 ? 3 : 6, Math.floor((axis.max - axis.min) / DAY)));
            const even = (axis.max - axis.min) / steps;
            // A day's label belongs under that day's point or bar.
            const apart = spec.daily ? Math.ceil(even / DAY) * DAY : even;
            const length = 1 + (spec.daily ? Math.floor((axis.max - axis.min) / apart) : steps);
            axis.ticks = Array.from({ length }, (_, step) => ({ value: axis.min + apart * step }));
          },
          ticks: {
            maxRotation: 0,
            align: spec.daily ? 'center' : 'inner',
            callback: (value) => tick.format(Number(value)),
          },
        },
        y: {
          min: spec.floor,
          max: spec.ceiling,
          suggestedMin: spec.ceiling && spec.ceiling - 1,
          border: { display: false },
          ticks: { maxTicksLimit: 6, precision: values.every(Number.isInteger) ? 0 : undefined },
          title: { display: !!spec.unit, text: spec.unit },
        },
      },
      plugins: {
        legend: {
          display: spec.series.length > 1,
          position: 'bottom',
          labels: {
            boxHeight: 2,
            boxWidth: 18,
            filter: ({ datasetIndex }) => !['edge', 'band'].includes(String(spec.series[Number(datasetIndex)]?.style)),
          },
        },
        tooltip: { callbacks: { title: ([item]) => full.format(item?.parsed.x ?? 0) } },
      },
    },
  });
}

const drawAll = (): void => document.querySelectorAll<HTMLCanvasElement>('canvas[data-chart]').forEach(draw);
drawAll();
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawAll);
for (const event of ['beforeprint', 'afterprint']) addEventListener(event, drawAll);
