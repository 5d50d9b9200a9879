import { SECOND } from '../support/time.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const CLEAR_LINE = '\r\u001b[K';

/** On a terminal, shows what is going on once `work` has taken more than a moment. */
export async function withProgress<T>(work: (show: (text: string) => void) => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => undefined);
  const started = Date.now();
  let text = '';
  let frame = 0;
  const timer = setInterval(() => {
    const line = `${FRAMES[++frame % FRAMES.length]} ${text} (${Math.floor((Date.now() - started) / SECOND)} s)`;
    if (frame > 4) stderr.write(CLEAR_LINE + line.slice(0, (stderr.columns || 80) - 1));
  }, 100);
  try {
    return await work((next) => (text = next));
  } finally {
    clearInterval(timer);
    if (frame > 4) stderr.write(CLEAR_LINE);
  }
}
