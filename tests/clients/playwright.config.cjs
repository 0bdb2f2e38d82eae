module.exports = {
  testMatch: 'verdicts.spec.cjs',
  outputDir: `${process.env.OUTPUT}/results`,
  snapshotPathTemplate: `${process.env.OUTPUT}/{arg}{ext}`,
  reporter: 'json',
};
