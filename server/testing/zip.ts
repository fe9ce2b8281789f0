import { crc32, deflateRawSync } from "node:zlib";

export type ZipEntry = { name: string; text: string | Buffer; method?: 0 | 8 | 93; statedSize?: number };

/** A zip with exactly these entries, including names and repeats that a real writer would refuse. */
export function zip(entries: ZipEntry[]): Buffer {
  const [bodies, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const { name, text, method = 8, statedSize } of entries) {
    const [data, nameBytes] = [Buffer.from(text), Buffer.from(name)];
    const packed = method === 8 ? deflateRawSync(data) : method === 93 ? zstdFrames(data) : data;
    const sizes = u32(crc32(data), packed.length, statedSize ?? data.length);
    const shared = Buffer.concat([u16(20, 0x800, method, 0, 0), sizes, u16(nameBytes.length, 0)]);
    const body = Buffer.concat([u32(0x04034b50), shared, nameBytes, packed]);
    bodies.push(body);
    directory.push(Buffer.concat([u32(0x02014b50), u16(20), shared, u16(0, 0, 0), u32(0, offset), nameBytes]));
    offset += body.length;
  }
  const central = Buffer.concat(directory);
  const end = [u32(0x06054b50), u16(0, 0, entries.length, entries.length), u32(central.length, offset), u16(0)];
  return Buffer.concat([...bodies, central, ...end]);
}

/** Valid zstd of one frame for every 100 bytes, each holding one uncompressed block. */
export function zstdFrames(data: Buffer): Buffer {
  const frames: Buffer[] = [];
  for (let start = 0; start < data.length; start += 100) {
    const block = data.subarray(start, start + 100);
    frames.push(u32(0xfd2fb528), Buffer.from([0x20, block.length]), u32((block.length << 3) | 1).subarray(0, 3), block);
  }
  return Buffer.concat(frames);
}

const u16 = (...values: number[]) => Buffer.from(new Uint16Array(values).buffer);
const u32 = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
