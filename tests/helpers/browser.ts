import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { cleanUp } from './cleanup.js';

export async function openBrowser(options = {}) {
  const executablePath =
    process.env.CHROMIUM ??
    process.env
      .PATH!.split(delimiter)
      .map((folder) => join(folder, 'chromium'))
      .find(existsSync);
  if (!executablePath) throw new Error('Chromium is not on PATH. Install it, or set CHROMIUM to its path.');
  const browser = await chromium.launch({
    executablePath,
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
  });
  cleanUp(() => browser.close());
  const page = await browser.newPage(options);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => message.type() === 'error' && !message.text().includes('status of 4') && faults.push(message.text()),
  );
  return { page, faults };
}

export async function signIn(page, name, password) {
  await page.getByLabel('Name').fill(name);
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

/** How many points the page's first chart has, and how many of its pixels are painted. */
export function drawnChart(page) {
  return page
    .locator('canvas')
    .first()
    .evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return {
        points: window.Chart.getChart(canvas).data.datasets[0].data.length,
        painted: data.filter((value, index) => index % 4 === 3 && value).length,
      };
    });
}
