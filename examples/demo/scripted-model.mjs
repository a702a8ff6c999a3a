// A script in the place of a language model. It knows no skill, tool, policy or price: it takes each from the
// request that it is given, so its answers go wrong if Skillcue sends the wrong thing.

/** `onCatalog` gets the catalog's lines from the first request. */
export function scriptedModel(onCatalog) {
  let requests = 0;
  return {
    specificationVersion: 'v3',
    provider: 'demo',
    modelId: 'script',
    supportedUrls: {},
    async doGenerate({ prompt, tools = [] }) {
      const request = readRequest(prompt, tools);
      if (requests++ === 0) onCatalog(request.catalog);
      const { text, toolName, input } = decide(request);
      const call = {
        type: 'tool-call',
        toolCallId: `call_${requests}`,
        toolName,
        input: JSON.stringify(input),
      };
      return {
        content: [text ? { type: 'text', text } : call],
        finishReason: { unified: text ? 'stop' : 'tool-calls' },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  };
}

function readRequest(prompt, tools) {
  const system = prompt.find(({ role }) => role === 'system')?.content ?? '';
  const parts = prompt.filter(({ role }) => role !== 'system').flatMap(({ content }) => content);
  const texts = parts.map((part) => part.text ?? part.output?.value ?? '');
  return {
    catalog: system.split('\n').filter((line) => line.startsWith('- `')),
    question: texts[0],
    // A later copy replaces an earlier one.
    playbook: texts.findLast((text) => text.includes('<skill_content')),
    tools,
    resultOf: (name) => parts.findLast((part) => part.output && part.toolName === name)?.output.value,
  };
}

function decide({ catalog, question, playbook, tools, resultOf }) {
  if (!playbook) {
    const words = question.toLowerCase().match(/[a-z]{4,}/g);
    const overlap = (line) => words.filter((word) => line.includes(word)).length;
    const best = catalog.toSorted((a, b) => overlap(b) - overlap(a))[0];
    return { toolName: 'skill', input: { name: find(best, /`(.+?)`/, 'a catalog') } };
  }

  const toolName = find(playbook, /call (\w+_\w+)/, 'a playbook that names a tool');
  if (!resultOf(toolName)) {
    const [argument] = tools.find(({ name }) => name === toolName)?.inputSchema.required ?? [];
    if (!argument) throw new Error(`The request lacks the tool ${toolName}.`);
    return { toolName, input: { [argument]: find(question, /([A-Z]-\d+)/, 'an order number') } };
  }

  const { item, paid, days_since_delivery: days } = JSON.parse(resultOf(toolName));
  const limit = Number(find(playbook, /within (\d+) days/, 'a time limit'));
  if (days > limit)
    return { text: `Sorry, it arrived ${days} days ago, and we refund within ${limit} days.` };

  if (!resultOf('skill_read')) {
    const skillName = find(playbook, /<skill_content name="(.+?)"/, "the skill's name");
    const path = find(playbook, /skill_read: ([^\s,]+)/, "the skill's files");
    return { toolName: 'skill_read', input: { skillName, path } };
  }
  const row = new RegExp(`${item.split(' ').at(-1)} +\\| \\$(\\d+)`, 'i');
  const fee = Number(find(resultOf('skill_read'), row, 'the fee'));
  return {
    text: `Yes, ${days} days is within our ${limit}. You get $${paid - fee} back, after a $${fee} fee.`,
  };
}

function find(text, pattern, what) {
  const found = text?.match(pattern)?.[1];
  if (found === undefined) throw new Error(`The request lacks ${what}.`);
  return found;
}
