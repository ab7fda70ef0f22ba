import { Crossing } from "./Crossing.jsx";

export default { title: "Crossing", component: Crossing, args: { pier: "North pier", time: "08:20", seats: 42 } };

export const Open = {};
export const SoldOut = { args: { seats: 0 } };
