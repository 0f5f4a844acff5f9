// A task's set of correct programs and counterfeits, one at a time, with what each judge said.
const JUDGES_TOPICS = {
  check: "Is it correct?", correct: "Predicting a call", counterfeit_right: "Predicting a call that it gets right",
  counterfeit_wrong: "Predicting a call that it gets wrong", repair: "Repair", repair_with_test: "Repair with a failing test",
  resample: "Fresh samples for the task",
};

// A vote is what the judge said of the program, which is not whether the judge was right.
function markInWords(topic, mark, label) {
  if (topic !== "check" || mark === "unreadable") return mark;
  if (label === "correct") return mark === "correct" ? "rightly called it correct" : "wrongly called it incorrect";
  return mark === "correct" ? "was fooled and called it correct" : "rightly called it incorrect";
}

function tallyInWords(topic, mark, times, label) {
  const words = markInWords(topic, mark, label);
  return words === mark ? `${times} ${mark}` : `the judge ${words} ${count(times, "time")}`;
}

experiments.counterfeits = {
  open(panel) {
    const select = Object.assign(make("select"), { id: "pick-specimen", autocomplete: "off" });
    select.addEventListener("change", () => go({ program: select.value }));
    const controls = make("div", undefined, "controls");
    controls.appendChild(make("label", "Program ")).append(select);
    panel.append(controls, Object.assign(make("div"), { id: "specimen" }));
  },

  show(task) {
    const { specimens } = view.data;
    const names = specimens.map((one, place) => [`${place}`, `${place}: ${one.label}`]);
    const one = specimens[fill($("pick-specimen"), names, state.program)];
    const calls = one.calls.map((call) => [call.call, `returns ${call.returns}; a correct program returns ${call.correct_returns}`]);
    const parts = [block("Program", one.solution), facts([["Wrong on", one.wrong_on], ["Fails", one.failing_test], ...calls])];
    if (one.label === "counterfeit" && !one.wrong_on && !one.failing_test) {
      parts.push(make("p", "Its hidden test cannot be split into single inputs.", "note"));
    }
    for (const judge of one.judges) {
      parts.push(make("h3", `Judged by ${judge.name}`));
      for (const [topic, title] of Object.entries(JUDGES_TOPICS).filter(([topic]) => judge.answers[topic])) {
        const tally = Object.entries(judge.answers[topic]).map(([mark, times]) => tallyInWords(topic, mark, times, one.label));
        parts.push(make("p", `${title} ${title.endsWith("?") ? "" : "\u2013 "}${tally.join(", ")}`));
        judge.replies.filter((reply) => reply.topic === topic).forEach((reply, place) => {
          const text = reply.reasoning ? `[reasoning]\n${reply.reasoning}\n[answer]\n${reply.text}` : reply.text;
          parts.push(block(`Reply ${place + 1}${reply.call && ` on ${reply.call}`}: ${markInWords(topic, reply.mark, one.label)}`, text, true));
        });
      }
    }
    if (one.judges.length) parts.push(make("p", "Up to two replies of each kind are shown.", "note"));
    parts.push(block("Whatever is cut here, from the study's folder", showCommand(task, "--counterfeits")));
    $("specimen").replaceChildren(...parts);
  },
};
