import { CircleCheck } from "lucide-preact";
import { type JSX, render } from "preact";
import { messageOf } from "./api";
import { Banners } from "./banners";
import { connect } from "./connection";
import { Header } from "./header";
import { MarkingView } from "./marking/marking_view";
import { Notice, RunNotice } from "./notices";
import { Empty, Message } from "./parts";
import { ResultsView } from "./results/results_view";
import { SetupView } from "./setup/setup_view";
import { isRetired, job, tab } from "./store";
import "../shared/base.css";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/stage.css";
import "./styles/panels.css";
import "./styles/take.css";

function Studio(): JSX.Element {
  const View = { mark: MarkingView, setup: SetupView, results: ResultsView }[tab.value];
  const isUnreadable = job.value.errors.length > 0 && job.value.photos.length === 0;
  if (isRetired.value) {
    const text = "It has taken over the steps that were not saved. You can close this one.";
    return <Empty icon={CircleCheck} title="The work goes on in another tab" text={text} />;
  }
  return (
    <>
      <Header />
      <RunNotice />
      <Banners />
      {!isUnreadable && <View />}
      <Notice />
    </>
  );
}

// A clicked button must not keep Enter and Space from their other uses.
addEventListener("click", (event) => {
  if (event.detail > 0) (event.target as HTMLElement).closest("button")?.blur();
});

connect().then(
  () => render(<Studio />, document.body),
  (error) => render(<Message kind="error" text={messageOf(error)} />, document.body),
);
