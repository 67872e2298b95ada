// Opens real reports in Chromium. ASSAY names the program, and SCREENSHOTS a folder for pictures of the pages.
import assert from "node:assert/strict";
import {execFileSync, spawnSync} from "node:child_process";
import {existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync} from "node:fs";
import {tmpdir} from "node:os";
import {after, test} from "node:test";
import {fileURLToPath} from "node:url";
import {chromium} from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const folder = mkdtempSync(`${tmpdir()}/assay-page-`);
const browser = await chromium.launch({executablePath: execFileSync("which", ["chromium"]).toString().trim()});
after(async () => {
  await browser.close();
  rmSync(folder, {recursive: true});
});

/** Runs the experiment, lets `check` use its report, and then demands a quiet console and no request. */
function report(name, experiment, check, width = 1280) {
  const skip = experiment.includes("/shared/") && !existsSync(`${root}../shared`) && "needs ../shared";
  test(name, {skip}, async () => {
    writeFileSync(`${folder}/${name}.yaml`, experiment.replaceAll("ROOT/", root));
    const run = spawnSync(process.env.ASSAY ?? `${root}build/release/bin/assay`, ["run", `${name}.yaml`], {
      cwd: folder,
    });
    assert.ok(run.status < 2, run.stderr.toString());
    const page = await browser.newPage({viewport: {width, height: 900}});
    const trouble = [];
    page.setDefaultTimeout(10000);
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.stack));
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    await page.goto(`file://${folder}/results/${name}/report.html`);
    assert.deepEqual(trouble, []);
    await check(page, JSON.parse(readFileSync(`${folder}/results/${name}/results.json`)));
    if (process.env.SCREENSHOTS)
      await page.screenshot({path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true});
    for (const summary of await page.locator("summary").all()) await summary.click();
    assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|Infinity|\[object/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= window.innerWidth), "too wide");
    assert.deepEqual(trouble, []);
  });
}

const pick = async (page, ...names) => {
  for (const [i, label] of names.entries()) await page.locator(".pickers select").nth(i).selectOption({label});
};
const column = (table, index) => table.locator(`tbody td:nth-child(${index})`).allInnerTexts();
const saved = async (page, button) =>
  readFileSync(await (await Promise.all([page.waitForEvent("download"), button.click()]))[0].path(), "utf8");

report(
  "two-classes",
  `
data: {file: ROOT/pipelines/data/credit-g.csv, target: class}
pipelines: {bayes: [naive-bayes], logistic: [logistic], rules: [{kora: {max-length: 2}}], cart: [{cart: {min-leaf: {each: [2, 10, 40]}}}, cost-complexity],
  broken: [{given-rules: {rules: [if height > 2 then good]}}]}`,
  async (page, results) => {
    const scores = page.locator("#overview figure.table");
    const scored = results.tasks[0].pipelines.filter((pipeline) => pipeline.status === "ok");
    const means = scored.map((pipeline) => Number(pipeline.metrics.accuracy.mean.toPrecision(4)));
    assert.deepEqual(
      (await column(scores, 2)).slice(0, -1).map(Number),
      means.sort((a, b) => b - a),
    );
    assert.match(await scores.innerText(), /Failed: .*height/);
    await scores.getByRole("button", {name: "size", exact: true}).press("Enter");
    assert.equal(
      Number((await column(scores, 6))[0]),
      Math.max(...scored.map((pipeline) => Number(pipeline.metrics.size.mean.toPrecision(4)))),
    );

    await pick(page, "cart[min-leaf=10]", "rules", "bayes");
    assert.equal(await page.locator(".card").count(), 3);
    const firmness = page.locator("figure.firmness").first();
    assert.match((await column(firmness, 2))[0], /^\d+%$/);
    const rules = page.locator("figure.rules");
    await rules.getByRole("searchbox").fill("duration");
    const kept = await column(rules, 1);
    assert.ok(kept.length > 0 && kept.every((rule) => rule.includes("duration")));

    await page.getByRole("button", {name: "Fold all", exact: true}).click();
    assert.equal(await page.locator("[data-node]").count(), 3);
    await page.locator('[data-node][aria-expanded="false"]').first().press("Enter");
    assert.equal(await page.locator("[data-node]").count(), 5);
    assert.match(await page.locator("p.rule").innerText(), /^If checking_status .* then class = /);
    assert.match(await saved(page, page.getByLabel("Save ROC curve for bad as SVG")), /^<svg xmlns=.*<path/);
    assert.match(await saved(page, page.getByLabel("Save the numbers of ROC curve for bad as CSV")), /\nbayes,0,0\n/);
    await pick(page, "cart[min-leaf=10]", "bayes", "none");
  },
);

report(
  "many-classes",
  `
data: {file: ROOT/../shared/data/soybean.csv, target: class}
pipelines: {c45: [c45, error-based], lda: [lda], bayes: [naive-bayes]}`,
  async (page, results) => {
    await pick(page, "c45", "lda", "bayes");
    const cells = await page.locator("figure.wide").first().locator(".heat").allInnerTexts();
    assert.equal(
      cells.reduce((sum, cell) => sum + (Number(cell) || 0), 0),
      results.tasks[0].rows,
    );
    assert.match(await page.locator("#sides").innerText(), /Histogram of LD1/);
  },
);

const lines =
  "data: {file: ROOT/pipelines/data/two-lines.csv, target: y}\npipelines: {line: [polynomial, linear-regression], lines: [model-tree, m5]}\n";
report("regression", lines, async (page) => assert.ok((await page.locator("#sides circle").count()) > 1000));
report("no-points", `${lines}report: {points: false}`, async (page) =>
  assert.ok((await page.locator("#sides circle").count()) < 20),
);

report(
  "tasks",
  `
data: [{file: ROOT/pipelines/data/shop.baskets, target: "*"}]
pipelines: {tree: [{each: [bayesian-tree, c45, naive-bayes]}]}
evaluate: {split: holdout}`,
  async (page) => {
    await page.getByRole("slider").fill("2");
    assert.equal(await page.locator("g.link").count(), 2);
    await page.getByRole("slider").fill("12");
    assert.match(await page.locator("#across").innerText(), /by Wilcoxon's test/);
  },
);

const names = ["Среднемесячный доход домохозяйства после уплаты налогов", "</script><b>'x'"];
const classes = ["=1+1", "Заявка одобрена без дополнительных условий"];
const rows = Array.from(
  {length: 300},
  (_, i) =>
    `${(i * 37) % 101},${["да", "<img src=x onerror=alert(1)>"][i % 2]},${classes[Number(((i * 37) % 101) + 30 * (i % 2) + (i % 17) > 70)]}`,
);
writeFileSync(`${folder}/odd.csv`, [`${names},Решение`, ...rows].join("\n"));
report(
  "narrow-and-odd",
  "data: {file: odd.csv, target: Решение}\npipelines: {Дерево решений с обрезкой: [c45, error-based], <i>: [logistic]}",
  async (page) => {
    assert.equal(await page.locator("main img, main i").count(), 0);
    assert.ok((await page.locator("#sides").innerText()).includes(names[1]));
    assert.match(await saved(page, page.getByLabel("Save the numbers of Tree as CSV")), /,'=1\+1,/);
  },
  390,
);

report(
  "additive",
  `
data: {file: ROOT/../shared/data/auto-mpg.csv, target: mpg}
pipelines: {additive: [additive], formula: [small-formula], rules: [small-rules], boosted: [boosted-trees]}`,
  async (page) => {
    await page.locator("#sides select").first().selectOption("additive");
    assert.equal(await page.getByLabel("Save weight as SVG").count(), 1);
    assert.match(await page.locator("#overview").innerText(), /Readability costs/);
  },
);
