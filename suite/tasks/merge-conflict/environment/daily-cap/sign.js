exports.sign = (tariff) => {
  const hours = Math.ceil(tariff.dailyCap / tariff.hourly);
  return `${hours} hours or more: ${(tariff.dailyCap / 100).toFixed(2)} ${tariff.currency} a day`;
};
