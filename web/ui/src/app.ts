const latest = document.body.appendChild(document.createElement("pre"));
new EventSource("/_trough/events").addEventListener("tick", (event: MessageEvent<string>) => {
  latest.textContent = event.data;
});
