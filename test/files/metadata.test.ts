import { describe, expect, test } from 'vitest';
import { formatSkill } from '../../src/files/format/format-skill.js';
import { loadFields, loadText } from './folders.js';

describe('a field that Skillcue does not use', () => {
  const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
  const bomb = ['a0: &a0 x', ...aliases].join('\n');
  const deep = '['.repeat(20_000) + ']'.repeat(20_000);

  test.each([
    ['version: 1.10 # bumped', { 'frontmatter.version': '1.10' }],
    ['argument-hint: [a] [b]', { 'frontmatter.argument-hint': '[a] [b]' }],
    ['tags: [a, b]', { 'frontmatter.tags.yaml': '[a, b]' }],
    ['tags:\n- a\n\n- b', { 'frontmatter.tags.yaml': '- a\n\n- b' }],
    ['hooks:\n  Stop:\n    - run: x', { 'frontmatter.hooks.yaml': 'Stop:\n  - run: x' }],
    ['hooks:\n  a: [\n   b: "', { 'frontmatter.hooks': 'a: [\n b: "' }],
    ['note: "open\nauthor: "Ann"', { 'frontmatter.note': '"open', 'frontmatter.author': 'Ann' }],
    ['x: {a: 1, a: 2}', { 'frontmatter.x': '{a: 1, a: 2}' }],
    ['a: 1\na: 2', { 'frontmatter.a': '2' }],
    ['a:', { 'frontmatter.a': '' }],
    ['v: 1\nmetadata:\n  v: 2\n  by:\n    - Ann', { 'frontmatter.v': '1', v: '2', 'by.yaml': '- Ann' }],
    ['metadata: {"by": "Ann", "needs": {"bin": "jq"}}', { by: 'Ann', 'needs.yaml': '{"bin": "jq"}' }],
    ['metadata: some text', { 'frontmatter.metadata': 'some text' }],
    ['metadata:\n  __proto__: x', { ['__proto__']: 'x' }],
    ['metadata:\n  examples:\n    - in: a\n      out: b', { 'examples.yaml': '- in: a\n  out: b' }],
    [`x:\n${bomb.replace(/^/gm, '  ')}`, { 'frontmatter.x.yaml': bomb }],
    [`x: ${deep}`, { 'frontmatter.x': deep }],
  ])('is kept and blocks nothing (%#)', async (lines, metadata) => {
    expect((await loadFields(lines)).skill.metadata).toEqual(metadata);
  });
});

describe("Skillcue's own fields", () => {
  test.each([
    ' look_up refund',
    ' look_up, refund, refund # both',
    ' "look_up refund"',
    ' look_up and refund',
    ' look_up, and refund',
    ' look_up & refund',
    ' "look_up", "refund"',
    ' [look_up, "refund"]',
    '\n    - look_up\n    - refund',
    '\n  - look_up\n  - refund',
    ' |\n    look_up\n    refund',
    ' look_up refund #cancel',
    '\n    - look_up\n    #- cancel\n    - refund #for now',
    ' |\n    # reading\n    look_up\n    refund',
    '\n    - look_up - finds the order\n    - refund — pays it back',
    '\n    - look_up: finds the order\n    - refund (pays it back)',
    ' look_up (finds it), refund (pays it back)',
    ' [“look_up”, “refund”]',
  ])('tools:%j', async (typed) => {
    const { skill, warnings } = await loadFields(`metadata:\n  tools:${typed}`);
    expect([skill.tools, skill.metadata, warnings]).toEqual([['look_up', 'refund'], {}, []]);
  });

  test.each([
    ' |\n    Money back, please\n    Order #1: broken',
    ' >\n    - Money back, please\n    - "Order #1: broken"',
    '\n    Money back, please\n    Order #1: broken',
    '\n    - Money back,\n      please\n    - Order #1: broken',
    ' ["Money back, please", "Order #1: broken"]',
    ' "Money back, please", "Order #1: broken"',
    ' "Money back, please" or "Order #1: broken".',
    " 'Money back, please'; 'Order #1: broken' # two",
    ' “Money back, please”, “Order #1: broken”',
    ' "Money back, please",\n    "Order #1: broken"',
    '\n    "Money back, please", "Order #1: broken"',
    '\n    - "Money back, please", "Order #1: broken"',
    ' |\n    "Money back, please", "Order #1: broken"',
    '\n    #- Hello\n    - Money back, please\n    #- Hello\n    ## Orders\n    #Hello\n    - Order #1: broken',
    '\n    Money back, please\n    ## Orders\n    Order #1: broken',
    ' Money back, please\n    Order #1: broken',
    ' Money back, please\n    - Order #1: broken',
    ' "Money back, please"\n    - Order #1: broken',
    ' [“Money back, please”, “Order #1: broken”]',
    ' ["Money back, please", Order #1: broken] # two',
    ' [\n    "Money back, please", # first\n    Order #1: broken,\n  ]',
  ])('examples:%j', async (typed) => {
    const { skill } = await loadFields(`Metadata:\n  examples:${typed}\n  counterExamples:${typed}`);
    expect(skill.examples).toEqual(['Money back, please', 'Order #1: broken']);
    expect(skill.counterExamples).toEqual(skill.examples);
  });

  test.each([
    '',
    'none',
    'None.',
    'n/a',
    'N/A',
    '-',
    '—',
    'null',
    '~',
    '[]',
    '(none)',
    '"none"',
    'none # yet',
  ])('are empty when given as %j', async (typed) => {
    const { skill, warnings } = await loadFields(`metadata:\n  tools: ${typed}\n  examples: ${typed}`);
    expect([skill.tools, skill.examples, skill.metadata, warnings]).toEqual([[], [], {}, []]);
  });

  const long = 'I was charged twice for one order and I would like one of them';
  test.each([
    ['[Where is order #123, It broke]', ['Where is order #123', 'It broke']],
    ["['It's broken', 'Late']", ["It's broken", 'Late']],
    ["['It's broken']", ["It's broken"]],
    ['[urgent] It broke [again]', ['[urgent] It broke [again]']],
    [`${long}\n    paid back`, [`${long} paid back`]],
    [`${long}\n    It broke`, [long, 'It broke']],
    ['Money back,\n    please', ['Money back, please']],
    ['"Money back\n    please"', ['Money back please']],
    ['\n    - Where is order\n      #123 now', ['Where is order #123 now']],
  ])('examples: %j', async (typed, examples) => {
    expect((await loadFields(`metadata:\n  examples: ${typed}`)).skill.examples).toEqual(examples);
  });

  test.each([
    'description: >\n  Load it.\n  disable-model-invocation: true\nmetadata:\n  examples: Late',
    'description: |\n  Load it.\n  metadata:\n    examples: Late\ndisable-model-invocation: true',
    'description: Load\n  it.\n  disable-model-invocation: true\n  metadata:\n    examples: Late',
    'description: Load it.\nmetadata:\n  examples: |\n    Late\n    disable-model-invocation: true',
  ])('are not lost in the text above them: %j', async (lines) => {
    expect((await loadText(`---\n${lines}\n---\nDo it.`)).skill).toMatchObject({
      description: 'Load it.',
      examples: ['Late'],
      metadata: { 'disable-model-invocation': 'true' },
    });
  });

  test('stay text in an export of a description that quotes them', async () => {
    const description = 'Explains this:\ndisable-model-invocation: true\nmetadata:';
    const { skill } = await loadText(formatSkill({ name: 'refunds', description, instructions: 'Do it.' }));
    expect([skill.description, skill.metadata]).toEqual([description, {}]);
  });

  test.each(['tool', 'example', 'counter-example'])('get a warning as %j', async (key) => {
    const { skill, warnings } = await loadFields(`metadata:\n  ${key}: refund`);
    expect(skill.metadata).toEqual({ [key]: 'refund' });
    expect(warnings).toEqual([expect.stringContaining(`Skillcue reads "${key}s:"`)]);
  });

  test('keep an example that only holds quotations', async () => {
    const { skill } = await loadFields('metadata:\n  examples: "Late", they said, "again"');
    expect(skill.examples).toEqual(['"Late", they said, "again"']);
  });

  test.each([
    '\ttools: refund\n    owner: Ann\n\texamples: Money back',
    '\towner: Ann\n    tools: refund\n    examples: Money back',
    '\ttools:\n\t\t- refund\n    owner: Ann\n    examples: Money back',
    '\texamples: |\n\t\tMoney back\n    owner: Ann\n\ttools: refund',
    '\texamples: |\n    Money back\n\ttools: refund\n\towner: Ann',
    '  tools: refund\n   owner: Ann\n  examples: Money back',
  ])('are read beside other keys, whatever the indentation: %j', async (lines) => {
    const { skill } = await loadFields(`metadata:\n${lines}`);
    expect(skill).toMatchObject({ tools: ['refund'], examples: ['Money back'], metadata: { owner: 'Ann' } });
  });

  test.each([
    ['\t', '  '],
    ['  ', '\t'],
    ['\t', '    '],
    ['   ', '  '],
  ])('are read when indented by %j and %j', async (first, second) => {
    const { skill } = await loadFields(`metadata:\n${first}tools: refund\n${second}examples: Money back`);
    expect(skill).toMatchObject({ tools: ['refund'], examples: ['Money back'] });
  });

  test.each([
    ['tools: refund', 1],
    ['examples:\n  - Money back', 1],
    ['allowed-tools: Read look_up', 1],
    ['allowed-tools: Read, Bash(git add:*), mcp__a__b', 0],
  ])('%j at the top level has no effect', async (lines, warningCount) => {
    const { skill, warnings } = await loadFields(lines);
    expect(skill).toMatchObject({ tools: [], examples: [] });
    expect(warnings).toEqual(Array(warningCount).fill(expect.stringContaining('under "metadata:"')));
  });

  test.each([
    ...['true', 'True', 'yes', '"true"', 'ON', '1', 'true # hide'].map((yes) => [
      `disable-model-invocation: ${yes}`,
      'true',
    ]),
    ['disable_model_invocation:true', 'true'],
    ['  disable-model-invocation: true', 'true'],
    ['metadata:\n  disableModelInvocation: "true"', 'true'],
    ['disable-model-invocation: No', 'false'],
  ])('%j is %s', async (lines, value) => {
    expect((await loadFields(lines)).skill.metadata).toEqual({ 'disable-model-invocation': value });
  });

  test.each([
    ['metadata:\n  tools: Bash(git:*)', /line 5, "Bash\(git:\*\)" is not a tool name/],
    ['metadata:\n  tools: skill_read', /built-in/],
    ['metadata:\n  tools: look_up - search', /could be two tools, or a tool and a note/],
    ['metadata:\n  tools: a\n  tools: b', /again on line 6/],
    ['disable-model-invocation: maybe', /line 4 is "maybe"/],
    ['disable-model-invocation: yes\ndisable-model-invocation: no', /line 5 contradicts/],
  ])('%j is refused', async (lines, cause) => {
    expect(await loadFields(lines)).toMatchObject({
      skill: undefined,
      errors: [expect.stringMatching(cause)],
    });
  });
});
