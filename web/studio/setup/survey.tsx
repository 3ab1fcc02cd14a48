// What the coordinates of the job's points mean.
import { MapPin } from "lucide-preact";
import type { JSX } from "preact";
import { counted } from "../format";
import { metresPerUnit } from "../marking/lengths";
import { job } from "../store";
import { Card } from "./card";
import { ChosenSetting } from "./settings";

export function SurveyCard(): JSX.Element {
  const { points, units } = job.value;
  return (
    <Card icon={MapPin} name="Survey" note={counted(points.length, "point")}>
      <ChosenSetting
        label="Units"
        path={["units"]}
        value={units}
        options={Object.keys(metresPerUnit)}
      />
      <p class="faint">
        What the numbers of the survey and of this job are in. Choosing another changes none of
        them.
      </p>
    </Card>
  );
}
