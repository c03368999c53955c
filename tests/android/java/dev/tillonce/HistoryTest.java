package dev.tillonce;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.database.Cursor;
import android.database.sqlite.SQLiteCursor;
import android.database.sqlite.SQLiteDatabase;
import java.io.File;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.junit.Test;

/** Finished sales, through Android's classes for SQLite. */
public class HistoryTest extends Shop {
    // More than the journal remembers.
    private static final int MANY = 1200;
    private static final long DAY_S = 86_400;

    private File history() {
        return file("till.store.history");
    }

    private static long now() {
        return System.currentTimeMillis() / 1000;
    }

    /** Leaves a closed store, and gives its first sale. */
    private TillIntent sell(int count) throws Exception {
        try (Till till = open(config().storeBytes(256 * 1024))) {
            for (int i = 0; i < count; i++) {
                till.acknowledge(finish(till, payment("طلب-" + i, 100, "SAR")));
            }
            return till.find("طلب-0");
        }
    }

    @Test
    public void whatTheJournalHasForgottenStillCounts() throws Exception {
        TillIntent first = sell(MANY);
        Till till = open(config());
        assertEquals(first.key, assertThrows(TillException.Conflict.class,
                () -> till.submit(payment("طلب-0", 100, "SAR"))).existing.key);
        assertEquals(100L * MANY, till.totals().byCurrency.get("SAR").paid);
        assertEquals(MANY, till.history().size());
        assertEquals(0, till.horizon());
        assertEquals(MANY, chargedKeys().size());
        run(PROGRAMS + "/tillonce", "check", "--store", store.getPath());
        till.close();

        // Without the history those sales are lost, which only a salvage accepts.
        assertTrue(history().delete());
        assertTrue(assertThrows(TillException.Store.class, () -> open(config())).needsSalvage());
        Salvage salvage = Salvage.run(store, config(), false);
        assertNull(salvage.original);
        assertTrue(salvage.horizon > 0);
        assertEquals(salvage.horizon, open(config()).horizon());
    }

    @Test
    public void aPeriodSelectsSales() throws Exception {
        sell(3);
        Till till = open(config());
        assertEquals(3, till.history(now() - DAY_S, now() + DAY_S).size());
        assertEquals(0, till.history(0, now() - DAY_S).size());
        assertEquals(300, till.totals(null, null, now() - DAY_S, 0).byCurrency.get("SAR").paid);
        assertTrue(till.totals(null, null, now() + DAY_S, 0).byCurrency.isEmpty());
    }

    @Test
    public void aPruneLeavesAHorizon() throws Exception {
        sell(3);
        Till till = open(config());
        assertRefused(TillException.Code.BAD_DURATION, () -> till.prune(System.currentTimeMillis()));
        assertEquals(0, till.prune(now() - DAY_S));
        assertEquals(2, till.prune(now() + DAY_S));
        assertNull(till.find("طلب-0"));
        assertEquals((double) now(), till.horizon(), PATIENCE_S);
        assertRefused(TillException.Code.INCOMPLETE, till::totals);
        assertRefused(TillException.Code.INCOMPLETE,
                () -> till.totals(null, null, till.horizon() - 1, 0));
        till.totals(null, null, till.horizon(), 0);
    }

    @Test
    public void theTimelineOutlivesTheTill() throws Exception {
        TillIntent paid = sell(1);
        List<Moment> timeline = open(config()).timeline(paid);
        Moment verdict = timeline.get(timeline.size() - 2);
        assertEquals("SUCCEEDED COMPLETED 1 201",
                verdict.state + " " + verdict.reason + " " + verdict.attempts + " " + verdict.httpStatus);
        assertEquals(now() * 1000, verdict.at, PATIENCE_S * 1000);
        assertTrue(timeline.get(timeline.size() - 1).isAcknowledgement);
    }

    @Test
    public void aCorruptHistoryIsKept() throws Exception {
        sell(2);
        byte[] corrupt = Files.readAllBytes(history().toPath());
        Arrays.fill(corrupt, 0, 200, (byte) 'x');
        Files.write(history().toPath(), corrupt);
        assertRefused(TillException.Code.HISTORY, () -> open(config()));
        assertArrayEquals(corrupt, Files.readAllBytes(history().toPath()));
        Salvage salvage = Salvage.run(store, config(), false);
        assertArrayEquals(corrupt, Files.readAllBytes(salvage.original.toPath()));
        assertEquals(2, open(config()).history().size());
    }

    @Test
    public void aDamagedHistoryIsRescued() throws Exception {
        TillIntent first = sell(2);
        assertRefused(TillException.Code.SOUND, () -> Salvage.run(store, config(), false));
        String bytes = new String(Files.readAllBytes(history().toPath()), ISO_8859_1);
        int last = bytes.lastIndexOf(first.key); // in the index of keys
        Files.write(history().toPath(),
                (bytes.substring(0, last) + "x" + bytes.substring(last + 1)).getBytes(ISO_8859_1));
        assertTrue(Salvage.run(store, config(), false).original.exists());
        List<Moment> timeline = open(config()).timeline(first);
        assertEquals(State.SUCCEEDED, timeline.get(timeline.size() - 2).state);
    }

    private static long numberFrom(SQLiteDatabase database, String sql) {
        try (Cursor row = database.rawQueryWithFactory(
                (same, driver, table, query) -> new SQLiteCursor(driver, table, query), sql, null, null)) {
            assertTrue(row.moveToNext());
            return row.getLong(0);
        }
    }

    @Test
    public void commitsAreSyncedAndTheDatabaseClosesWithTheTill() throws Exception {
        eventually(SQLiteDatabase.OPEN::isEmpty);
        Till till = open(config());
        SQLiteDatabase database = SQLiteDatabase.OPEN.iterator().next();
        assertEquals(2, numberFrom(database, "PRAGMA synchronous"));
        assertEquals(1, numberFrom(database, "SELECT journal_mode = 'wal' FROM pragma_journal_mode"));
        till.close();
        assertTrue(SQLiteDatabase.OPEN.isEmpty());
    }
}
