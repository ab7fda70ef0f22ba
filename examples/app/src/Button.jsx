/** @param {import("react").ComponentProps<"button">} props */
export function Button(props) {
  return <button {...props} className="rounded-lg bg-blue-600 px-4 py-2 text-white hover:bg-blue-800 disabled:opacity-50" />;
}
