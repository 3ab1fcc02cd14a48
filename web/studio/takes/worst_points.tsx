// The points that fit their views worst, as the edits so far have left them.
import { LocateFixed } from "lucide-preact";
import type { JSX } from "preact";
import { Button } from "../../shared/parts";
import { pixelText } from "../format";
import { useKeys } from "../hooks";
import type { Playhead } from "./player";
import { byWorstPoint, type Track } from "./tracks";

interface Props {
  chosen?: Track;
  playhead: Playhead;
  onVisit: (track: Track, frame: number) => void;
}

export function WorstPoint(props: Props & { tracks: Track[] }): JSX.Element {
  const { chosen, playhead } = props;
  const ranked = props.tracks.filter((track) => track.worst).sort(byWorstPoint);
  const visit = (track?: Track): void => track?.worst && props.onVisit(track, track.worst.frame);
  // From one track's worst point it leads on to that of the next.
  useKeys(
    {
      w: (event) => {
        const isThere = chosen?.worst?.frame === playhead.frame.peek();
        const place = isThere && chosen ? ranked.indexOf(chosen) + (event.shiftKey ? -1 : 1) : 0;
        visit(ranked[place] ?? ranked[0]);
      },
    },
    [["W", "Go to the worst point, and on to that of the next marker; with Shift, back"]],
  );
  const [first] = ranked;
  return (
    <section class="worst">
      {first?.worst ? (
        <Button
          title="Go to the worst point (W). Press W again for the next worst marker."
          onClick={() => visit(first)}
        >
          <LocateFixed size={16} />
          <span>
            <small>Worst point, {pixelText(first.worst.rms_px)}</small>{" "}
            <b>
              {first.name} in frame {first.worst.frame}
            </b>
          </span>
          <kbd>W</kbd>
        </Button>
      ) : (
        <p class="faint">
          These points were read from 3D tracks. They have no error in pixels, so none is the worst.
        </p>
      )}
    </section>
  );
}

/** That of one track. */
export function OwnWorstPoint({ chosen, onVisit }: Omit<Props, "playhead">): JSX.Element | null {
  if (!chosen?.worst) return null;
  const { frame, rms_px } = chosen.worst;
  return (
    <Button class="quiet" title="Go to this frame" onClick={() => onVisit(chosen, frame)}>
      <small>
        worst in frame {frame}, {pixelText(rms_px)}
      </small>
    </Button>
  );
}
