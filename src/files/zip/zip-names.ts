import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';

/** The upper half of code page 437, the format's default, which `TextDecoder` lacks. */
const CP437 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0';

/** An entry's name, with forward slashes. `unicodePath` is Info-ZIP's extra field of that name. */
export function decodeName(raw: Buffer, unicodePath?: Buffer): { name: string; isNameGuessed: boolean } {
  const bytes = unicodePath?.readUInt32LE(1) === crc32(raw) ? unicodePath.subarray(5) : raw;
  // macOS writes UTF-8 without the flag that says so, and splits accents from their letters.
  const isNameGuessed = !isUtf8(bytes);
  const name = isNameGuessed
    ? Array.from(bytes, (byte) => CP437[byte - 128] ?? String.fromCharCode(byte)).join('')
    : bytes.toString().normalize('NFC');
  return { name: name.replaceAll('\\', '/'), isNameGuessed };
}
