// The scale and the paper that a draughtsman would start an image on.

/** In metres. */
export interface ImageSize {
  width: number;
  height: number;
  pixel: number;
}

type Paper = [name: string, shortMm: number, longMm: number];

const metric = {
  scales: [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 5000],
  papers: [
    ["A4", 210, 297],
    ["A3", 297, 420],
    ["A2", 420, 594],
    ["A1", 594, 841],
  ] as Paper[],
};
const imperial = {
  scales: [1, 2, 4, 8, 12, 24, 48, 96, 192, 240, 480, 1200, 2400],
  papers: [
    ["Letter", 215.9, 279.4],
    ["Tabloid", 279.4, 431.8],
    ["ARCH C", 457.2, 609.6],
    ["ARCH D", 609.6, 914.4],
  ] as Paper[],
};

// For the frame, the grid's figures and the title block.
const [sideRoomMm, heightRoomMm] = [60, 110];
const coarsestPixelMm = 0.25;

/** The largest usual scale at which it prints sharp and fits A1, on the smallest paper for that. */
export function suitedScale(size: ImageSize, units: string): { scale: number; paper: string } {
  const { scales, papers } = ["in", "ft", "us-ft"].includes(units) ? imperial : metric;
  const paperAt = (scale: number): Paper | undefined => {
    const [width, height] = [(1000 * size.width) / scale, (1000 * size.height) / scale];
    const fits = (across: number, down: number): boolean =>
      width + sideRoomMm <= across && height + heightRoomMm <= down;
    return papers.find(([, short, long]) => fits(long, short) || fits(short, long));
  };
  const isSharp = (scale: number): boolean => (1000 * size.pixel) / scale <= coarsestPixelMm;
  const scale = scales.find((own) => isSharp(own) && paperAt(own)) ?? Math.max(...scales);
  return { scale, paper: (paperAt(scale) ?? papers.at(-1))?.[0] ?? "A1" };
}
