import styles from "./Crossing.module.scss";

/** @param {{pier: string, time: string, seats: number}} props */
export function Crossing({ pier, time, seats }) {
  return (
    <article className={styles.crossing}>
      <h2>{pier}</h2>
      <p>Leaves at {time}</p>
      <p>{seats ? `${seats} seats left` : "Sold out"}</p>
    </article>
  );
}
