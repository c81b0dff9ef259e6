// A headless Chromium for tests, with scripts turned off. It takes an order from each line of stdin and answers with a
// line, and exits when stdin closes.
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
const page = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
page.setDefaultTimeout(30_000);

// Chromium reports here what a Content-Security-Policy has blocked.
const complaints = [];
page.on('console', (message) => message.text().includes('Content Security Policy') && complaints.push(message.text()));

const orders = {
  open: (url) => page.goto(url),
  fill: (selector, text) => page.fill(selector, text),
  click: (selector) => page.click(selector),
  text: (selector) => page.innerText(selector),
  url: async () => page.url(),
  async resize(width, height, colorScheme) {
    await page.setViewportSize({ width: Number(width), height: Number(height) });
    await page.emulateMedia({ colorScheme });
  },
  overflow: async () => String(await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth)),
  screenshot: (path) => page.screenshot({ path, fullPage: true }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [order, ...args] = JSON.parse(line);
  try {
    const value = await orders[order](...args);
    await page.waitForLoadState();
    console.log(JSON.stringify({ value: typeof value === 'string' ? value : '', error: complaints.splice(0).join('\n') }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${error.message}\nat ${page.url()}:\n${await page.innerText('body').catch(String)}` }));
  }
}
await browser.close();
