/** The checks put names between backticks. Nothing else in their text is markup. */
export function WithNames({ text }: { text: string }) {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
