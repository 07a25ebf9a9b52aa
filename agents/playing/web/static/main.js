// Which screen is on, and the keyboard.

import { $, notify } from "./dom.js";
import * as explorer from "./explorer.js";
import * as live from "./live.js";
import { choices, describeChoices, showLobby } from "./lobby.js";
import * as replay from "./replay.js";

async function route() {
  if (location.hash.startsWith("#explore")) {
    live.exit();
    return explorer.enter();
  }
  if (!location.hash.startsWith("#history/")) return live.enter();
  live.exit();
  try {
    await replay.enter();
  } catch (error) {
    if (document.body.dataset.screen !== "replay") location.replace("#");
    throw error;
  }
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason.message);
});
addEventListener("hashchange", route);

// The second click of a double click may land on a button that was not there for the first.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("#controls, #start, #resume, #watch, #again")) return;
    event.stopPropagation();
    event.preventDefault();
  },
  true,
);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const arrow = key.startsWith("Arrow");
  if (event.target.matches(arrow ? "input, select" : "input:not([type=radio])")) return;
  const button = [...document.querySelectorAll("[data-key]")].find(
    (each) => each.dataset.key === key && each.offsetParent,
  );
  if (button || (event.repeat && key === "Enter")) event.preventDefault();
  if (arrow || !event.repeat) button?.click(); // a key that is held down plays once
});

$("setup").onsubmit = (event) => {
  event.preventDefault();
  live.send({ do: "start", ...choices(false) });
};
$("watch").onclick = () => live.send({ do: "start", ...choices(true) });
$("resume").onclick = () => live.send({ do: "resume" });
$("open").onclick = () => $("file").click();
$("file").onchange = async () => {
  const [file] = $("file").files;
  $("file").value = "";
  notify(null);
  if (file) await replay.open(file);
};
$("again").onclick = () => showLobby();
$("notice").onclick = () => notify(null);
$("open-rules").onclick = async () => {
  if (document.body.dataset.screen === "lobby") await describeChoices();
  $("rules").showModal();
};
for (const button of document.querySelectorAll("[data-key]")) {
  button.ariaKeyShortcuts = button.dataset.key;
}

route();
