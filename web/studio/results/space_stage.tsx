import { Box } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Empty } from "../parts";
import type { Vec3 } from "../types";
import { Space } from "./space";

/** `fill` puts the content into a new space, and is called again when it changes. */
export function SpaceStage(props: {
  up: Vec3;
  fill?: (space: Space) => void;
  error?: string;
  children?: ComponentChildren;
}): JSX.Element {
  const { fill } = props;
  const element = useRef<HTMLDivElement>(null);
  const [lacksGraphics, setLacksGraphics] = useState(false);
  useEffect(() => {
    if (!fill || !element.current) return;
    let space: Space;
    try {
      space = new Space(element.current, props.up);
    } catch {
      return setLacksGraphics(true);
    }
    fill(space);
    return () => space.dispose();
  }, [fill]);
  const error = lacksGraphics ? "This browser offers no WebGL 2." : props.error;
  return (
    <div class="stage spatial">
      <div class="space" ref={element} />
      {!fill && !error && <div class="spinner" />}
      {error ? (
        <Empty icon={Box} title="This cannot be shown in 3D" text={error} />
      ) : (
        props.children
      )}
    </div>
  );
}
