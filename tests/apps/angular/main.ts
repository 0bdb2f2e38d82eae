import '@angular/compiler';
import '@angular/material/prebuilt-themes/azure-blue.css';
import { Component, inject, provideZonelessChangeDetection, signal, ViewChild } from '@angular/core';
import { FormControl, FormGroup, ReactiveFormsModule, Validators } from '@angular/forms';
import { MatButtonModule } from '@angular/material/button';
import { MatCheckboxModule } from '@angular/material/checkbox';
import { provideNativeDateAdapter } from '@angular/material/core';
import { MatDatepickerModule } from '@angular/material/datepicker';
import { MatDialog, MatDialogModule } from '@angular/material/dialog';
import { MatInputModule } from '@angular/material/input';
import { MatMenuModule } from '@angular/material/menu';
import { MatPaginator, MatPaginatorModule } from '@angular/material/paginator';
import { MatSelectModule } from '@angular/material/select';
import { MatSnackBar } from '@angular/material/snack-bar';
import { MatSort, MatSortModule } from '@angular/material/sort';
import { MatTableDataSource, MatTableModule } from '@angular/material/table';
import { bootstrapApplication } from '@angular/platform-browser';
import { provideRouter, RouterLink, RouterOutlet } from '@angular/router';

@Component({
  selector: 'app-booking',
  imports: [ReactiveFormsModule, MatButtonModule, MatCheckboxModule, MatDatepickerModule, MatInputModule, MatSelectModule],
  template: `
    <h1>Booking</h1>
    <form [formGroup]="form" (ngSubmit)="book()">
      <mat-form-field>
        <mat-label>Email</mat-label><input matInput formControlName="email"><mat-error>Enter a valid address</mat-error>
      </mat-form-field>
      <mat-form-field>
        <mat-label>Room</mat-label>
        <mat-select formControlName="room"><mat-option value="single">Single</mat-option><mat-option value="suite">Suite</mat-option></mat-select>
      </mat-form-field>
      <mat-form-field>
        <mat-label>Arrival</mat-label><input matInput [matDatepicker]="picker" formControlName="arrival">
        <mat-datepicker-toggle matIconSuffix [for]="picker" /><mat-datepicker #picker />
      </mat-form-field>
      <mat-checkbox formControlName="breakfast">Breakfast</mat-checkbox>
      <button mat-flat-button [disabled]="form.invalid">Book</button>
    </form>`,
})
class Booking {
  snackBar = inject(MatSnackBar);
  form = new FormGroup({
    email: new FormControl('', [Validators.required, Validators.email]),
    room: new FormControl('single'),
    arrival: new FormControl(new Date(2030, 4, 10)),
    breakfast: new FormControl(false),
  });

  book() {
    const { email, room, breakfast } = this.form.value;
    this.snackBar.open(`Booked a ${room} for ${email}${breakfast ? ' with breakfast' : ''}`, 'Dismiss');
  }
}

@Component({
  selector: 'app-confirm',
  imports: [MatButtonModule, MatDialogModule],
  template: `
    <h2 mat-dialog-title>Remove the guest?</h2>
    <mat-dialog-actions><button mat-button mat-dialog-close>Keep</button><button mat-button [mat-dialog-close]="true">Remove</button></mat-dialog-actions>`,
})
class Confirm {}

@Component({
  selector: 'app-guests',
  imports: [MatButtonModule, MatMenuModule, MatPaginatorModule, MatSortModule, MatTableModule],
  template: `
    <h1>Guests ({{ count() }})</h1>
    <table mat-table matSort [dataSource]="guests">
      <ng-container matColumnDef="name">
        <th mat-header-cell mat-sort-header *matHeaderCellDef>Name</th><td mat-cell *matCellDef="let guest">{{ guest.name }}</td>
      </ng-container>
      <ng-container matColumnDef="actions">
        <th mat-header-cell *matHeaderCellDef></th>
        <td mat-cell *matCellDef="let guest">
          <button mat-button [matMenuTriggerFor]="menu">More</button>
          <mat-menu #menu><button mat-menu-item (click)="remove(guest)">Remove</button></mat-menu>
        </td>
      </ng-container>
      <tr mat-header-row *matHeaderRowDef="['name', 'actions']"></tr><tr mat-row *matRowDef="let row; columns: ['name', 'actions']"></tr>
    </table>
    <mat-paginator pageSize="3" />`,
})
class Guests {
  dialog = inject(MatDialog);
  guests = new MatTableDataSource(['Mira', 'Ada', 'Zoe', 'Karl', 'Bo'].map((name) => ({ name })));
  count = signal(5);
  @ViewChild(MatSort) set sort(sort: MatSort) { this.guests.sort = sort; }
  @ViewChild(MatPaginator) set paginator(paginator: MatPaginator) { this.guests.paginator = paginator; }

  remove(guest: { name: string }) {
    this.dialog.open(Confirm).afterClosed().subscribe((isConfirmed) => {
      if (isConfirmed) this.guests.data = this.guests.data.filter((other) => other !== guest);
      this.count.set(this.guests.data.length);
    });
  }
}

@Component({ selector: 'app-root', imports: [RouterLink, RouterOutlet], template: '<a routerLink="/guests">Guests</a><router-outlet />' })
class Root {}

const routes = [{ path: '', component: Booking }, { path: 'guests', component: Guests, title: 'Guests' }];
await bootstrapApplication(Root, { providers: [provideZonelessChangeDetection(), provideNativeDateAdapter(), provideRouter(routes)] });
