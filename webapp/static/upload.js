element.addEventListener("change", ({ target: input }) => {
  const [file] = input.files;
  input.value = ""; // so that the same photo can be chosen again
  if (!file) return;
  const status = element.querySelector("[role=status]");
  const say = (text, failed = false) => {
    status.textContent = text;
    status.classList.toggle("failed", failed);
  };
  const megabytes = input.dataset.megabytes;
  if (file.size > megabytes * 2 ** 20) {
    return say(`${file.name} is over this server’s limit of ${megabytes} MB.`, true);
  }

  const request = new XMLHttpRequest();
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) =>
    say(`Sending ${file.name}: ${Math.floor((100 * loaded) / total)}%`);
  request.onloadend = () => {
    if (request.status !== 200) {
      return say(request.response?.detail ?? `${file.name} could not be sent. Try again.`, true);
    }
    say("");
    trigger("upload", { path: request.response[0] });
  };
  const form = new FormData();
  form.append("files", file);
  request.open("POST", "gradio_api/upload");
  request.send(form);
});
