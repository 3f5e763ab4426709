// Not a reporter in earnest: it amends what no option of every version can.
const isChromium = ({ config: { browser } }) => /^chrom/.test(browser.name);
const inBrowser = ({ config: { browser } }) => Boolean(browser && browser.enabled);

// Its JSON report holds only the stack, whose message cuts long values short.
function addValues(error) {
  const { stack, message, expected, actual } = error;
  if (![stack, message, expected, actual].every((each) => typeof each === 'string')) return;
  if (!/^expected .* to (be|(deeply |strictly )?equal) /.test(message) || !message.includes('…')) return;
  const show = (value) => value.replace(/\n\s*/g, ' ').slice(0, 600);
  const values = `\nExpected: ${show(expected)}\nReceived: ${show(actual)}`;
  if (!stack.includes(values)) error.stack = stack.replace(/(?=\n +at )|$/, () => values);
}

module.exports = class {
  onTaskUpdate(packs) {
    for (const [, result] of packs) ((result && result.errors) || []).filter(Boolean).forEach(addValues);
  }

  onInit(context) {
    // Since version 4, the file that the project gives its own JSON reporter wins over the command line's.
    for (const reporter of context.reporters || []) {
      if (reporter.writeReport && reporter.options) reporter.options.outputFile = process.env.PATCHBENCH_REPORT;
    }
    const projects = context.projects || [];
    if (projects.filter(inBrowser).some(isChromium)) {
      context.projects = projects.filter((project) => !inBrowser(project) || isChromium(project));
    }
  }
};
