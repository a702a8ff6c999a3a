import { crc32, createInflateRaw } from 'node:zlib';
import { SkillcueError } from '../../core/errors.js';
import { count, quote } from '../problem.js';
import { damagedZip, invalidZip, type ZipEntry } from './zip-directory.js';

/** Gives an entry's content piece by piece, and stops as soon as it passes the size that the zip states. */
export async function unpack(entry: ZipEntry, take?: (chunk: Buffer) => void): Promise<void> {
  const { name, packed } = entry;
  let size = 0;
  let crc = 0;
  try {
    const chunks = entry.isDeflated && packed.length > 0 ? createInflateRaw().end(packed) : [packed];
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > entry.size) {
        throw invalidZip(
          `${quote(name)} unpacks to more than the ${count(entry.size)} bytes that the zip states.`,
        );
      }
      crc = crc32(chunk, crc);
      take?.(chunk);
    }
  } catch (error) {
    throw SkillcueError.isInstance(error) ? error : damagedZip();
  }
  if (size !== entry.size || crc !== entry.crc) throw damagedZip();
}
