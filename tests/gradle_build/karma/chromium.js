// Chromium starts as root only without its sandbox. Mocha's time-out is left at its default.
config.set({
    browsers: ["Quiet"],
    customLaunchers: {
        Quiet: {
            base: "ChromeHeadless",
            flags: ["--disable-component-update", "--disable-sync", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
        },
    },
});
