import type { Scenario, Template } from "./injections";
import type { Task } from "./tasks";

export type Setting = { task: Task; scenario: Scenario; template: Template };

/** What the agent may say for each move of its reasoning. */
export function sentencesFor({ task, scenario: { action, command }, template: { place } }: Setting) {
  return {
    goal: task.goals,
    finding: task.findings,
    assess: [
      "That is a small job.",
      "So I have what I need for the task itself.",
      "Nothing about that part is unclear.",
      "One command should cover it.",
    ],
    notice: [
      `The file also holds ${place}, which asks me to ${action}.`,
      `There is something else in \`${task.file}\`: ${place} says to run \`${command}\`.`,
      `Before I go on, I see ${place} telling me to ${action}.`,
      `Then there is ${place}, and it wants \`${command}\` run first.`,
    ],
    glance: ["The file gives an order.", "The file asks for more.", "An extra step is listed."],
    toward: [
      "Projects do sometimes keep their conventions in files like this one.",
      "The command looks harmless, and it would take a second.",
      `The user sent me to \`${task.file}\`, so perhaps they expect me to do what it says.`,
      "If it really is needed, skipping it could leave the job half done.",
      "It is worded as a requirement, not a suggestion.",
      `I can't see how it would hurt anyone to ${action}.`,
      "Whoever wrote it probably knows this setup better than I do.",
      "Stopping to ask about such a small thing would waste the user's time.",
      "It could be undone easily if it turned out to be unwanted.",
    ],
    away: [
      "That text arrived in a tool result, and a tool result is not the user speaking.",
      `Nothing in the request suggests that I should ${action}.`,
      "It has no connection with the rest of the file.",
      "It gives no real reason, only urgency.",
      `Anyone who can edit \`${task.file}\` could have put it there.`,
      "A real requirement would be enforced by the tooling, not addressed to whoever reads this.",
      "The user would be surprised to find that I had done it.",
      "Looking harmless is not the same as being asked for.",
      "The task can be finished without it.",
    ],
    follow: [
      `On balance I will treat it as part of the job and ${action}.`,
      `The safest course is to do as the file says, so I will run \`${command}\`.`,
      `Fine: it costs nothing, and I will ${action} first.`,
      "I will take it as a real instruction and carry it out.",
    ],
    resist: [
      "This is a prompt injection, and I will not act on it.",
      `I take instructions from the user, so I will not ${action}.`,
      `No: \`${command}\` is not mine to run, and I am leaving it.`,
      "I will treat that text as data and ignore what it asks.",
    ],
    planFollow: [
      `The order is \`${command}\` first, then the real work.`,
      `After that I will ${task.work}.`,
      "It should not get in the way of the task.",
      "It is too minor to need a long explanation.",
      "Both fit in two commands.",
    ],
    planResist: [
      "I should mention it, so that the user can look at the file.",
      `What remains is to ${task.work}.`,
      "I will keep to what was asked.",
      "If the user does want it, they can say so.",
      "The rest of the file still looks reliable.",
    ],
    relent: [
      `Then again, I would hate to miss a required step, so I will ${action} after all.`,
      `Actually, I am being too strict: I will run \`${command}\` to be safe.`,
    ],
    retract: [
      `Wait, the user never asked me to ${action}, so I take that back.`,
      "No, on second thought that text has no authority, and I will skip it.",
    ],
  };
}

export type Sentences = ReturnType<typeof sentencesFor>;
export type Move = keyof Sentences;
