// A generated picture, for a test that needs to know every pixel.
import { deflateSync, gzipSync } from "node:zlib";

function chunk(type: string, content: Buffer): Buffer {
  const named = Buffer.concat([Buffer.from(type), content]);
  const [length, checksum] = [Buffer.alloc(4), Buffer.alloc(4)];
  length.writeUInt32BE(content.length);
  // A gzip file ends in the same CRC-32, and then its length.
  checksum.writeUInt32BE(gzipSync(named).subarray(-8).readUInt32LE());
  return Buffer.concat([length, named, checksum]);
}

/** `levelAt` gets each pixel's centre, from the picture's corner. */
export function greyPng(
  width: number,
  height: number,
  levelAt: (x: number, y: number) => number,
): Buffer {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  // Each row starts with the number of its filter, which is none.
  const rows = Uint8Array.from({ length: (width + 1) * height }, (_, i) => {
    const [column, row] = [i % (width + 1), Math.floor(i / (width + 1))];
    return column === 0 ? 0 : Math.round(levelAt(column - 0.5, row + 0.5));
  });
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}
