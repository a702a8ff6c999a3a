import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { drawsOf } from '../../src/cli/checks/eval/draws.js';
import { measure } from '../../src/cli/checks/eval/figures.js';
import { readRequests } from '../../src/cli/checks/eval/read-requests.js';
import { workspace } from '../cli/support.js';

function read(content: string | Uint8Array, name = 'requests.csv') {
  const cli = workspace();
  cli.write({ [name]: content });
  return readRequests(join(cli.dir, name), ['refunds', 'order-status'], () => {});
}

describe('labelled requests', () => {
  const tabs = 'query\tskills\r\n"Late, so\r\n""refund"""\trefunds, order-status\r\nOlá\t\r\n';
  it.each<[string, string | Uint8Array]>([
    ['commas', 'query,skills\n"Late, so\n""refund""","refunds,order-status"\nOlá,\n'],
    [
      'a BOM, sep= and CRLF',
      '\ufeffsep=;\r\nQuery;Skills\r\n"Late, so\r\n""refund""";refunds|order-status\r\nOlá;\r\n',
    ],
    ['tabs', tabs],
    ['a table pasted with its code fence', `\`\`\`csv\n${tabs}\`\`\`\n`],
    ['UTF-16', Buffer.from(`\ufeff${tabs}`, 'utf16le')],
    [
      'a banner, synonyms, other columns and blank rows',
      'Routing "tests, May;;\n\nID;Expected skill;Customer Message\n1;"Refunds\nOrder Status";"Late, so\n""refund"""\n;;\n\n2;none;Olá\n',
    ],
    [
      'JSON Lines',
      '\ufeff{"query":"Late, so\\n\\"refund\\"","skills":["refunds","order-status"]}\r\n\r\n{"Text":"Olá","skill":null}',
    ],
  ])('reads %s', async (_, content) => {
    expect(await read(content)).toEqual([
      { query: 'Late, so\n"refund"', skills: ['refunds', 'order-status'] },
      { query: 'Olá', skills: [] },
    ]);
  });

  it.each([
    'query,skill,skill 2\nLate,refunds,order-status\nHi,,',
    'query;Label 1;Label 2;Label 3\nLate;refunds;order-status;\nHi;;;',
    'query,intent,second intent\nLate,refunds,order-status\nHi',
    '{"query":"Late","skill":"refunds","skill2":"order-status"}\n{"query":"Hi","skill":null}',
    '| query | skills |\n|---|:-:|\n| Late | refunds, order-status |\n| Hi | |',
    'query | skills\n--- | ---\nLate | refunds, order-status\nHi |',
  ])('reads every label and no more requests in %j', async (content) => {
    expect(await read(content)).toEqual([
      { query: 'Late', skills: ['refunds', 'order-status'] },
      { query: 'Hi', skills: [] },
    ]);
  });

  it.each<[string | Uint8Array, RegExp]>([
    [
      'query,skills\n"a\nb",refunds\n\nc,refnds\nd,other',
      /csv:5: The label "refnds" names no skill.*refunds.*"other"/,
    ],
    ['query,skills\nLate, so refund,refunds', /csv:2: .*more cells/],
    ['query,skills\na,refunds\n"open,refunds\nb,', /csv:3: A quote/],
    ['query,skills\n,refunds', /csv:2: The request is empty/],
    ['text,message,skills\na,b,refunds', /"text" and "message" could each/],
    ['I want a refund,refunds', /No header row/],
    ['query,skills\n', /no requests/],
    ['{"query":"a","skils":[]}', /:1: "skills" is missing/],
    ['{"query":"a","skills":[]}\n{"query":', /:2: This is not a JSON object/],
    [Buffer.from('query,skills\nOlá,', 'latin1'), /not UTF-8/],
  ])('refuses %j, and names the cause', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });
});

it('draws the same skills for a seed in any order, with half as many no-skill requests', () => {
  const skills = Array.from({ length: 30 }, (_, at) => ({
    name: `s${at}`,
    description: 'd',
    instructions: 'i',
  }));
  const requests = skills.flatMap(({ name }) => [
    { query: `for ${name}`, skills: [name] },
    { query: `not ${name}`, skills: [] },
  ]);
  const draw = (seed: number, list = skills) => [
    ...drawsOf({ skills: list, requests }, { sample: 6, draws: 2, seed }),
  ];
  const [first, second] = draw(1);
  expect(draw(1, skills.toReversed())).toEqual([first, second]);
  expect(second.skills).not.toEqual(first.skills);
  expect(draw(2)[0].skills).not.toEqual(first.skills);
  expect(first.requests.flatMap((request) => request.skills).sort()).toEqual(
    first.skills.map(({ name }) => name).sort(),
  );
  expect(first.requests).toHaveLength(9);
});

it('counts a preload on a no-skill request as wrong, and averages over draws', () => {
  const outcome = (skills: string[], preloaded?: string) => ({
    query: 'q',
    skills,
    ranked: [],
    heldOut: false,
    preloaded,
  });
  const mixed = [
    outcome(['a', 'b'], 'b'),
    outcome(['a'], 'b'),
    outcome(['a']),
    outcome([], 'a'),
    outcome([], 'b'),
    outcome([]),
  ];
  expect(measure('preload-precision', [mixed])).toMatchObject({ right: 1, of: 4, percent: 25 });
  expect(measure('preload-coverage', [mixed])).toMatchObject({ right: 1, of: 3 });
  expect(measure('preload-precision', [mixed, [outcome(['a'], 'a')]])).toMatchObject({
    percent: 62.5,
    lowest: 25,
    highest: 100,
  });
});
