const DAY = 24 * 60;

exports.fee = (stay, tariff) => {
  const rest = Math.ceil((stay.minutes % DAY) / 60) * tariff.hourly;
  return Math.floor(stay.minutes / DAY) * tariff.dailyCap + Math.min(rest, tariff.dailyCap);
};
