import { openBrowser, signIn } from './browser.js';
import { PASSWORD } from './daemon.js';

/** A browser that is signed in as the admin, with the few verbs that tests of forms need. */
export async function adminAt(daemon, options = {}) {
  const { page, faults } = await openBrowser(options);
  page.setDefaultTimeout(15_000);
  await page.goto(`${daemon.url}/sign-in`);
  await signIn(page, 'admin', PASSWORD);
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  const leaving = (act) => Promise.all([page.waitForEvent('load'), act()]);
  return {
    page,
    faults,
    open: (path) => page.goto(daemon.url + path),
    press: (name) => leaving(() => page.getByRole('button', { name, exact: true }).first().click()),
    enter: (control) => leaving(() => control.press('Enter')),
    signIn: (name, password = PASSWORD) => leaving(() => signIn(page, name, password)),
    text: () => page.locator('main').innerText(),
    /** The error, and the name of the control that it is beside. */
    fault: async () => [
      await page.locator('form #fault').innerText(),
      ...(await Promise.all((await page.locator('[aria-invalid]').all()).map((one) => one.getAttribute('name')))),
    ],
  };
}
