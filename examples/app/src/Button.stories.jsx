import { Button } from "./Button.jsx";

export default { title: "Button", component: Button, args: { children: "Book a seat" } };

export const Plain = {};
export const Disabled = { args: { disabled: true } };
