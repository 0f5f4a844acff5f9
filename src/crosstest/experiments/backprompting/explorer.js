// A trajectory is a heat map with a row for each round, under a button for each.
experiments.backprompting = {
  inOrder: true,
  nameOf: (program) => `Round ${program + 1}`,
  showOption: () => `--trajectory ${view.data.trajectory}`,

  open(panel) {
    const rounds = Object.assign(make("div", undefined, "key"), { id: "rounds" });
    rounds.setAttribute("role", "group");
    rounds.setAttribute("aria-label", "Rounds");
    view.data.rounds.forEach((_, program) => {
      const right = view.data.hidden[program] === "p";
      const node = button(`${program + 1} ${right ? "✓" : "✗"}`, () => goToCell({ program, case: "" }));
      node.setAttribute("aria-label", `Round ${program + 1}, ${right ? "correct" : "wrong"}`);
      rounds.append(node);
    });
    panel.append(rounds);
  },

  show() {
    press($("rounds"), (place) => place === view.program);
  },

  details(program) {
    const round = view.data.rounds[program];
    const blocks = round.steps.map((step) => block(step.title, step.text));
    if (round.suite_reply) blocks.push(block("Suite reply", round.suite_reply));
    if (round.feedback) blocks.push(block("Feedback", round.feedback));
    if (round.memory) blocks.push(block("Memory for the next round", round.memory));
    if (round.unreadable) blocks.push(make("p", "The memory reply was unreadable, so the old memory is kept.", "note"));
    return blocks;
  },
};
