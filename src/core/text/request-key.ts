/** Equal for two requests that differ only in case, spacing or punctuation. */
export function requestKey(text: string): string {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s\p{P}]+/gu, '') || text
  );
}
