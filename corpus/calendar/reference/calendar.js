const classes = { 3: "Wheel", 8: "Glaze", 12: "Kiln", 17: "Wheel", 22: "Glaze", 26: "Kiln" };
const wide = matchMedia("(min-width: 680px)");
function drawMonth() {
  const names = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
  const heads = names.map((name) => `<b>${wide.matches ? name : name[0]}</b>`);
  const cells = Array.from({ length: 28 }, (_, index) => {
    const held = classes[index + 1];
    return `<div class="day">${index + 1}${held ? `<i class="${held.toLowerCase()}">${held}</i>` : ""}</div>`;
  });
  document.getElementById("days").innerHTML = heads.concat(cells).join("");
}
wide.addEventListener("change", drawMonth);
drawMonth();
document.getElementById("month").textContent = "February";
const pen = document.getElementById("kiln").getContext("2d");
pen.fillStyle = "#c8643c";
[8, 16, 28, 40, 56, 72, 88, 96, 96, 76, 52, 32].forEach((heat, hour) => pen.fillRect(hour * 23, 96 - heat, 19, heat));
