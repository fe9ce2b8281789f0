exports.fee = (stay, tariff) => {
  if (stay.minutes <= tariff.freeMinutes) return 0;
  const cents = Math.ceil(stay.minutes / 60) * tariff.centsPerHour;
  return stay.electric ? Math.floor((cents * (100 - tariff.electricPercentOff)) / 100) : cents;
};
