/** The data of each server-sent event in a stream of text. Other fields and comments are skipped. */
export async function* eventData(texts: AsyncIterable<string>): AsyncGenerator<string> {
  let partial = '';
  let data: string[] = [];
  for await (const text of texts) {
    const lines = text.split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() as string;
    for (const line of lines) {
      if (line.startsWith('data:')) data.push(line.slice('data:'.length).trim());
      else if (line.trim() === '' && data.length > 0) {
        yield data.join('\n');
        data = [];
      }
    }
  }
}
