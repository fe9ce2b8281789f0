exports.fee = (stay, tariff) => {
  return Math.ceil(stay.minutes / 60) * tariff.hourly;
};
