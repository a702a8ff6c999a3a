import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';

export const count = (text) => countTokens(text, { disallowedSpecial: new Set() });

/** A request's texts and its tools' JSON. A provider's own framing differs a little. */
export function requestTokens({ texts, tools }) {
  const declared = tools.length > 0 ? count(JSON.stringify(tools)) : 0;
  return texts.reduce((sum, text) => sum + count(text), declared);
}
